import { defineRenderer, formatTable, type Terminal } from '@groundwork/commands';
import { searchTools } from '@groundwork/contracts';

interface ToolRow {
  readonly name: string;
  readonly readOnly: boolean;
  readonly description: string;
}

export function renderTools(tools: readonly ToolRow[], terminal: Terminal): void {
  const rows = tools.map(({ name, readOnly, description }) => [
    name,
    readOnly ? 'read' : 'write',
    description,
  ]);
  if (rows.length > 0) terminal.print(formatTable(['NAME', 'EFFECT', 'DESCRIPTION'], rows, terminal));
}

export const toolSearchRenderer = defineRenderer(searchTools, ({ tools, message }, terminal) => {
  renderTools(tools, terminal);
  if (message) terminal.printNote(message);
});
