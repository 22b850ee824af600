import measure from 'fast-string-truncated-width';
import type { Terminal } from './terminal';

/** The headings, then the rows. */
type Cells = readonly (readonly string[])[];

const GAP = '  ';
const MIN_COLUMN_WIDTH = 12;
/** The maximum width of the first column, as a fraction of the terminal width. */
const MAX_FIRST_COLUMN_RATIO = 0.6;
/**
 * When piped, a value that exceeds its column's median width by more than this overflows instead of widening the
 * column.
 */
const MAX_PADDING = 40;

/**
 * Aligns the columns. On a terminal, trailing columns are truncated or omitted so that each row fits one line. The
 * first column holds names that other commands accept, so it is never truncated: a very long name gets its own line.
 */
export function formatTable(
  headings: readonly string[],
  rows: readonly (readonly string[])[],
  { colours, width }: Pick<Terminal, 'colours' | 'width'>,
): string {
  const cells = [headings, ...rows].map((row) => row.map((cell) => cell.replace(/\s+/g, ' ').trim()));
  const [headerLine = '', ...body] = Number.isFinite(width)
    ? formatTruncatedLines(cells, width)
    : formatFullLines(cells);
  return [colours.bold(headerLine), ...body].join('\n');
}

function formatFullLines(cells: Cells): string[] {
  const [headings = [], ...rows] = cells;
  const widths = headings.map((_heading, column) => {
    const sorted = rows.map((row) => getDisplayWidth(row[column] ?? '')).sort((a, b) => a - b);
    const median = sorted[Math.floor((sorted.length - 1) / 2)] ?? 0;
    return getColumnWidth(cells, column, median + MAX_PADDING);
  });
  return cells.map((row) => formatRow(row, widths, padCell));
}

function formatTruncatedLines(cells: Cells, width: number): string[] {
  const nameWidth = getColumnWidth(cells, 0, width * MAX_FIRST_COLUMN_RATIO);
  const widths = [nameWidth];
  let remainingWidth = width - nameWidth - GAP.length;
  for (let column = 1; column < (cells[0]?.length ?? 0) && remainingWidth >= MIN_COLUMN_WIDTH; column++) {
    const columnWidth = getColumnWidth(cells, column, Infinity);
    widths.push(Math.min(columnWidth, remainingWidth));
    remainingWidth -= columnWidth + GAP.length;
  }
  return cells.map(([name = '', ...rest]) =>
    getDisplayWidth(name) > nameWidth
      ? `${name}\n${formatRow(['', ...rest], widths, truncateCell)}`.trimEnd()
      : formatRow([name, ...rest], widths, truncateCell),
  );
}

/** Returns the maximum width of the heading and of the values that are no wider than `maxWidth`. */
function getColumnWidth(cells: Cells, column: number, maxWidth: number): number {
  return cells
    .map((row) => getDisplayWidth(row[column] ?? ''))
    .filter((cellWidth, row) => row === 0 || cellWidth <= maxWidth)
    .reduce((columnWidth, cellWidth) => Math.max(columnWidth, cellWidth));
}

function formatRow(row: readonly string[], widths: readonly number[], formatCell: typeof padCell): string {
  return widths
    .map((width, column) => formatCell(row[column] ?? '', width))
    .join(GAP)
    .trimEnd();
}

function getDisplayWidth(text: string): number {
  return measure(text).width;
}

function padCell(text: string, width: number): string {
  return text + ' '.repeat(Math.max(width - getDisplayWidth(text), 0));
}

function truncateCell(text: string, width: number): string {
  const { index, ellipsed } = measure(text, { limit: width, ellipsis: '…' });
  return padCell(text.slice(0, index) + (ellipsed ? '…' : ''), width);
}
