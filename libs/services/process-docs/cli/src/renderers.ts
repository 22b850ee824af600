import { defineRenderer, formatTable, highlightMatches, type Terminal } from '@groundwork/commands';
import type { Output } from '@groundwork/contracts';
import {
  type DocumentSummary,
  getChecklist,
  getProcess,
  listChecklists,
  listProcesses,
  searchProcesses,
} from '@groundwork/process-docs/contract';

type Page = Omit<Output<typeof listProcesses>, 'processes'>;

/** With more results, the top result scrolls off the screen. */
const MAX_TERMINAL_RESULTS = 5;

function renderList(
  documents: DocumentSummary[],
  { total, nextCursor, message, warnings = [] }: Page,
  terminal: Terminal,
): void {
  const columns = (['name', 'title', 'description'] as const).filter((column) =>
    documents.some((document) => document[column]),
  );
  if (documents.length > 0) {
    const rows = documents.map((document) => columns.map((column) => document[column]));
    terminal.print(
      formatTable(
        columns.map((column) => column.toUpperCase()),
        rows,
        terminal,
      ),
    );
  }
  if (message) terminal.printNote(message);
  for (const warning of warnings) terminal.printNote(`${warning.path}: ${warning.message}`);
  if (nextCursor)
    terminal.printNote(`${documents.length} of ${total}. For the next page, add --cursor ${nextCursor}`);
}

function renderDocument(
  { path, content, warning, nextCursor }: Output<typeof getProcess>,
  terminal: Terminal,
): void {
  terminal.print(content);
  if (warning) terminal.printNote(`${path}: ${warning}`);
  if (nextCursor) terminal.printNote(`The document continues. For the next part, add --cursor ${nextCursor}`);
}

const searchRenderer = defineRenderer(searchProcesses, ({ results, message }, terminal, { query, limit }) => {
  const { bold, cyan, yellow } = terminal.colours;
  const isTerminal = Number.isFinite(terminal.width);
  const visibleResults = isTerminal && limit === undefined ? results.slice(0, MAX_TERMINAL_RESULTS) : results;
  const entries = visibleResults.map(({ title, path, line, snippet }) => {
    const excerpt = highlightMatches(snippet.replace(/\s+/g, ' '), query, (match) => bold(yellow(match)));
    return `${cyan(`${path}:${line}`)}  ${bold(title)}\n  ${excerpt}`;
  });
  if (entries.length > 0) terminal.print(entries.join('\n\n'));
  if (message) terminal.printNote(message);
  if (visibleResults.length < results.length)
    terminal.printNote(`These are the first ${visibleResults.length}. For the rest, add --limit 50`);
});

export const processDocsRenderers = [
  defineRenderer(listProcesses, (data, terminal) => renderList(data.processes, data, terminal)),
  defineRenderer(listChecklists, (data, terminal) => renderList(data.checklists, data, terminal)),
  defineRenderer(getProcess, renderDocument),
  defineRenderer(getChecklist, renderDocument),
  searchRenderer,
];
