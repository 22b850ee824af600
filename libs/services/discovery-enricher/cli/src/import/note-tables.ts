import { type Field, findField, isListField } from './note-fields';

type Row = readonly string[];
type Entry = readonly [field: Field, value: string];

export interface Table {
  readonly lines: readonly string[];
  /** Undefined if the table has no delimiter row. */
  readonly header?: Row;
  readonly rows: readonly Row[];
}

/** Parses the Markdown table that starts at `lines[start]`. Returns undefined if there is none. */
export function readTable(lines: readonly string[], start: number): Table | undefined {
  const first = lines[start] ?? '';
  const hasHeader = first.includes('|') && isDelimiterRow(lines[start + 1] ?? '');
  const rowPattern = hasHeader ? /\|/ : /^\s*\|/;
  let end = start;
  while (rowPattern.test(lines[end] ?? '')) end++;
  if (end === start) return undefined;
  const tableLines = lines.slice(start, end);
  const rows = tableLines.filter((line) => !isDelimiterRow(line)).map(splitCells);
  return { lines: tableLines, header: hasHeader ? rows.shift() : undefined, rows };
}

/** Returns the table's values by field. `list` is the field of the enclosing list section. */
export function getTableEntries({ lines, header = [], rows }: Table, list: Field | undefined): Entry[] {
  const columns = header.map(findField);
  const hasFieldColumns = columns.filter(Boolean).length > 1;
  if (hasFieldColumns && list === undefined)
    return rows.flatMap((row) => row.flatMap((cell, index) => toEntries([header[index] ?? '', cell])));

  const hasFieldRows = rows.some(([label]) => findField(label));
  const field = list ?? (hasFieldRows ? undefined : columns.find(isListField));
  if (field) return rows.map((row) => [field, joinCells(row)]);
  if (columns[0]) return [header, ...rows].flatMap(toEntries);
  return hasFieldRows ? rows.flatMap(toEntries) : lines.map((line) => ['description', line]);
}

function toEntries(row: Row): Entry[] {
  const [label, ...cells] = row;
  const field = findField(label);
  if (!cells.some(Boolean)) return field ? [] : [['description', joinCells(row)]];
  if (field === undefined) return [['description', joinCells(row)]];
  return cells.flatMap((cell) => cell.split(/<br ?\/?>/i)).map((value) => [field, value.trim()]);
}

function joinCells(row: Row): string {
  const [first = '', ...rest] = row.filter(
    (cell, index) => cell !== '' && !(index === 0 && row.length > 1 && /^#?\d{1,3}\.?$/.test(cell)),
  );
  return (rest.length > 0 ? `${first}: ${rest.join('; ')}` : first).replace(/<br ?\/?>/gi, ' ');
}

function splitCells(line: string): string[] {
  return line
    .trim()
    .replace(/^\||(?<!\\)\|$/g, '')
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim().replaceAll('\\|', '|'));
}

function isDelimiterRow(line: string): boolean {
  return line.includes('|') && line.includes('-') && /^[\s|:-]+$/.test(line);
}
