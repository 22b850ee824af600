import { createContextSecret, type Secret, type Span } from './secret';
import { getMinimumShape, PASSWORD_WORD } from './secret-names';
import { matchAtOffset, type Syntax } from './text-context';
import { getShape, Shape } from './value-shape';

interface TableFormat {
  /** Matches a row of this format. */
  readonly row: RegExp;
  /** Its first group is a cell. */
  readonly cell: RegExp;
}

const FORMATS: readonly TableFormat[] = [
  // Markdown, AsciiDoc, reStructuredText, Jira and the output of database shells.
  { row: /^\s*[|│]|\S +[|│] /, cell: /(?:^\s*[|│]{0,2}|[|│]{1,2})((?:\\\||[^|│])*)/dg },
  { row: /\S\t+\S/, cell: /([^\t]+)/dg },
  { row: /^(?:"[^"]*"|[^,"(=]*),\S/, cell: /(?:^|,)("(?:[^"]|"")*"|[^,]*)/dg },
  { row: /^[^;(=]*;\S/, cell: /(?:^|;)("(?:[^"]|"")*"|[^;]*)/dg },
  { row: /\S {2,}\S/, cell: /(\S+(?: \S+)*)/dg },
];
const HEADER_KEYWORD = new RegExp(
  String.raw`(?:${PASSWORD_WORD}|secret|token|key|credential|pass|pwd?|pin)s?(?![a-z])`,
  'gi',
);
const RULE_LINE = /^[\s|│:+=─┼├┤-]*$/;
const LINE = /[^\n]{0,2000}(?:\n|$)/y;
const HTML_TABLE = /<table\b[^]*?(?=<\/?table\b|$)/gi;
const HTML_CELL = /<t[dh]\b[^<>]{0,200}>(?:\s|<(?!\/?t[dhr]\b)[^<>]{1,200}>){0,40}([^<]{0,400})|<tr\b/dgi;
const SQL_INSERT = /\(([\w\s,"`[\]]{1,600})\)\s{0,40}VALUES\b/gi;
const SQL_ROW = /[\s,]{0,40}\(((?:'[^']{0,400}'|[^'()]|\([^()]{0,400}\)){1,2000})\)/dy;
const SQL_CELL = /(?:^|,)((?:'[^']*'|\([^()]*\)|[^,'(])*)/dg;
const MAX_HEADER_WORDS = 4;

/** The cells under a heading such as "Password", and beside such a label, in text tables, HTML and SQL inserts. */
export function findTableSecrets(text: string, syntax: Syntax): Secret[] {
  return [...findInTextTables(text, syntax), ...findInHtmlTables(text), ...findInSqlInserts(text)];
}

function* findInTextTables(text: string, syntax: Syntax): Generator<Secret> {
  let scannedUntil = 0;
  for (const { index } of text.matchAll(HEADER_KEYWORD)) {
    if (index < scannedUntil) continue;
    const lineStart = text.lastIndexOf('\n', index) + 1;
    scannedUntil = text.indexOf('\n', index) + 1 || text.length;
    const header = matchAtOffset(LINE, text, lineStart)?.[0].trimEnd() ?? '';
    const format = FORMATS.find(({ row }) => row.test(header));
    if (!format) continue;
    const rows = [splitRow(header, lineStart, format.cell)];
    const hasPipes = format === FORMATS[0];
    // The members of a union type, or of a pattern match, are also separated by pipes.
    if (hasPipes && !/[|│]$/.test(header) && (syntax === 'code' || /\| *["']/.test(header))) continue;
    const labels = rows[0]?.map((cell) => readCell(text, cell).value) ?? [];
    // Without pipes, aligned assignments and argument lists also look like tables.
    if (!hasPipes && (syntax !== 'text' || !labels.every((label) => isLabel(label) && !label.endsWith(':'))))
      continue;
    for (let line; (line = matchAtOffset(LINE, text, scannedUntil)?.[0]); scannedUntil += line.length) {
      if (RULE_LINE.test(line) && (line.trim() !== '' || (hasPipes && rows.length === 1))) continue;
      if (!format.row.test(line)) break;
      rows.push(splitRow(line.trimEnd(), scannedUntil, format.cell));
    }
    yield* findInRows(text, rows);
  }
}

function* findInHtmlTables(text: string): Generator<Secret> {
  for (const { 0: table, index } of text.matchAll(HTML_TABLE)) {
    const rows: Span[][] = [];
    for (const { indices } of table.matchAll(HTML_CELL)) {
      const cell = indices?.[1];
      if (cell) rows.at(-1)?.push([index + cell[0], index + cell[1]]);
      else rows.push([]);
    }
    yield* findInRows(text, rows);
  }
}

function* findInSqlInserts(text: string): Generator<Secret> {
  if (!/insert into/i.test(text)) return;
  for (const { 0: head, 1: columns = '', index } of text.matchAll(SQL_INSERT)) {
    const rows = [splitRow(columns, index + 1, SQL_CELL)];
    for (
      let offset = index + head.length, row;
      (row = matchAtOffset(SQL_ROW, text, offset));
      offset += row[0].length
    )
      rows.push(splitRow(row[1] ?? '', row.indices?.[1]?.[0] ?? 0, SQL_CELL));
    yield* findInRows(text, rows);
  }
}

function splitRow(line: string, offset: number, cellPattern: RegExp): Span[] {
  return Array.from(line.matchAll(cellPattern), ({ indices }): Span => {
    const [start, end] = indices?.[1] ?? [0, 0];
    return [offset + start, offset + end];
  });
}

function* findInRows(text: string, rows: readonly (readonly Span[])[]): Generator<Secret> {
  let columnShapes: (Shape | undefined)[] | undefined;
  for (const row of rows) {
    const cells = row.map((cell) => readCell(text, cell));
    const labelShapes = cells.map(({ value }) => getLabelShape(value));
    for (const [column, { value, span }] of cells.entries()) {
      // The cell next to a label is often a type or a description, so a plain word does not count.
      const besideShape = labelShapes[column - 1] ?? (column > 0 ? labelShapes[0] : undefined);
      const minimumShape = columnShapes?.[column] ?? Math.max(besideShape ?? Infinity, Shape.mixed);
      const isDescription =
        /^[A-Z][a-z]*( |$)/.test(value) ||
        /^[A-Z_]+$/.test(value) ||
        (labelShapes[column] === Shape.plain && !/\d/.test(value));
      if (minimumShape <= Shape.random && !isDescription && getShape(value) >= minimumShape)
        yield createContextSecret(span);
    }
    // The first row that was read may be a data row, which labels only its own cells.
    columnShapes ??= cells.every(({ value }) => isLabel(value)) ? labelShapes : [];
  }
}

function readCell(text: string, [start, end]: Span): { value: string; span: Span } {
  const cell = text.slice(start, end);
  const trimmed = cell.trim();
  const value = /^(`+|\*\*|["'])(.+?)\1(?: \(.*\))?$/.exec(trimmed)?.[2] ?? trimmed;
  const valueStart = start + cell.indexOf(value);
  return { value, span: [valueStart, valueStart + value.length] };
}

function isLabel(value: string): boolean {
  return /^[\p{L}\d_ ()/#.-]{0,40}:?$/u.test(value) && value.split(' ').length <= MAX_HEADER_WORDS;
}

function getLabelShape(value: string): Shape | undefined {
  return isLabel(value) ? getMinimumShape(value.replace(/\(.*/, '')) : undefined;
}
