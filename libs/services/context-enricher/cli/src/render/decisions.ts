import { defineRenderer, formatTable } from '@groundwork/commands';
import { listDecisions } from '@groundwork/context-enricher/contract';

export const decisionsRenderer = defineRenderer(listDecisions, (listing, terminal) => {
  const { decisions, total, nextCursor, mermaid, message } = listing;
  const rows = decisions.map(({ path, status, date = '', title }) => [path, status, title, date]);
  if (rows.length > 0)
    terminal.print(mermaid ?? formatTable(['PATH', 'STATUS', 'TITLE', 'DATE'], rows, terminal));
  if (message) terminal.printNote(message);
  if (nextCursor && mermaid === undefined)
    terminal.printNote(`${rows.length} of ${total}. For the next page, add --cursor ${nextCursor}`);
});
