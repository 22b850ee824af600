import { formatTable, toPrintable, toSuccessEnvelope } from '@groundwork/commands';
import { GroundworkError } from '@groundwork/contracts';
import { formatDidYouMean } from '@groundwork/text';
import type { Tool } from '@modelcontextprotocol/client';
import type { Invocation } from '../invocation';
import { renderTools } from '../render/tool-table';
import { withToolClient } from '../tool-client';
import { isField } from './tool-options';

const MISSING_TOOL_HINT = '"groundwork doctor" says which are hidden, and which servers are down.';

export async function printTools(invocation: Invocation, name?: string): Promise<void> {
  const { flags, terminal } = invocation;
  const tools = await withToolClient(invocation, (client) => client.listTools());
  const selectedTool = name === undefined ? undefined : requireTool(name, tools);
  if (flags.json)
    return terminal.printJson(toSuccessEnvelope({ tools: selectedTool ? [selectedTool] : tools }));
  if (selectedTool) return printToolDetails(toPrintable(selectedTool), invocation);

  const rows = tools.map(({ name, annotations, description = '' }) => ({
    name,
    description,
    readOnly: annotations?.readOnlyHint ?? false,
  }));
  renderTools(toPrintable(rows), terminal);
  if (process.stdout.isTTY)
    terminal.printNote(
      `"groundwork tools <name>" shows how to call one. Is one missing? ${MISSING_TOOL_HINT}`,
    );
}

function requireTool(name: string, tools: readonly Tool[]): Tool {
  const tool = tools.find((candidate) => candidate.name === name);
  if (tool) return tool;
  const names = tools.map((candidate) => candidate.name);
  throw new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: `No tool "${name}" is listed.${formatDidYouMean(name, names)}`,
    suggestion: `"groundwork tools" lists them, and ${MISSING_TOOL_HINT}`,
  });
}

function printToolDetails(
  { name, description = '', inputSchema }: Tool,
  { registry, terminal }: Invocation,
): void {
  const { properties = {}, required = [] } = inputSchema;
  const rows = Object.entries(properties).map(([argument, schema]) => {
    const field = isField(schema) ? schema : {};
    const type = (field.enum ?? [field.type ?? 'any'].flat()).join(' | ');
    return [argument, required.includes(argument) ? `${type}, required` : type, field.description ?? ''];
  });
  const builtInTool = registry.usage.tools.find((tool) => tool.name === name);
  terminal.print(
    [
      `${terminal.colours.bold(name)}\n${description}`,
      rows.length > 0
        ? formatTable(['ARGUMENT', 'TYPE', 'DESCRIPTION'], rows, terminal)
        : 'It takes no arguments.',
      builtInTool ? `groundwork ${builtInTool.command}` : `groundwork call ${name} '<json>'`,
    ].join('\n\n'),
  );
}
