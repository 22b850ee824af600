import { parse, stringify, TomlError } from 'smol-toml';
import {
  FileSyntaxError,
  getLineEnding,
  getValueAtPath,
  isTable,
  type KeyPath,
  setValueAtPath,
  type Syntax,
} from './syntax';
import { replaceAssignedValue, splitStatements, type Statement, STRING_OR_COMMENT } from './toml-statements';

/** `[mcp_servers.name]` gets a header, as Codex writes it. Deeper values are written under that header. */
const HEADER_DEPTH = 2;

export const toml: Syntax = {
  parse(text) {
    try {
      return parse(text, { integersAsBigInt: 'asNeeded' });
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      // The rest of the message quotes the file, which may hold secrets.
      throw new FileSyntaxError(error.line, error.message.replace(/^Invalid TOML document: |\n[^]*/g, ''));
    }
  },

  listKeyLines(text) {
    let nextLine = 1;
    return splitStatements(text).map(({ keys, text: statement }) => {
      const line = nextLine;
      nextLine += statement.split('\n').length - 1;
      return [keys, line];
    });
  },

  set(text, keys, value) {
    const statements = splitStatements(text);
    const owningAssignment = statements.find(
      (element) => element.kind === 'assignment' && startsWith(keys, element.keys),
    );
    const assignedValue =
      owningAssignment &&
      getValueAtPath(setValueAtPath(toml.parse(text), keys, value), owningAssignment.keys);
    if (assignedValue !== undefined)
      return statements
        .map((element) =>
          element === owningAssignment
            ? replaceAssignedValue(element.text, formatInlineValue(assignedValue))
            : element.text,
        )
        .join('');

    const others = statements.filter((element) => !startsWith(element.keys, keys));
    const eol = getLineEnding(text);
    if (value === undefined)
      return statements
        .map((element) =>
          startsWith(element.keys, keys) ? extractComments(element.text, eol) : element.text,
        )
        .join('');
    if (!isTable(value) || keys.length > HEADER_DEPTH) return insertAssignment(others, keys, value, eol);
    const before = ensureTrailingNewline(joinStatements(others), eol);
    const lines = Object.entries(value).map(([key, element]) => formatAssignment([key], element));
    return [...(before ? [before] : []), `[${formatDottedKey(keys)}]`, ...lines, ''].join(eol);
  },
};

/** Adds an assignment after the last statement of the nearest enclosing table. */
function insertAssignment(
  statements: readonly Statement[],
  keys: KeyPath,
  value: unknown,
  eol: string,
): string {
  const enclosing = statements.filter(
    (element) => element.kind !== 'other' && startsWith(keys, element.section),
  );
  const depth = Math.max(0, ...enclosing.map(({ section }) => section.length));
  const predecessor = enclosing.findLast(({ section }) => section.length === depth);
  const position = predecessor ? statements.indexOf(predecessor) + 1 : 0;
  const before = ensureTrailingNewline(joinStatements(statements.slice(0, position)), eol);
  return (
    before + formatAssignment(keys.slice(depth), value) + eol + joinStatements(statements.slice(position))
  );
}

/** Returns the comments of `statement`, which are preserved when it is removed. */
function extractComments(statement: string, eol: string): string {
  return Array.from(statement.matchAll(STRING_OR_COMMENT), ([token]) =>
    token.startsWith('#') ? token + eol : '',
  ).join('');
}

function formatAssignment(keys: KeyPath, value: unknown): string {
  return `${formatDottedKey(keys)} = ${formatInlineValue(value)}`;
}

function formatDottedKey(keys: KeyPath): string {
  return keys.map((key) => (/^[\w-]+$/.test(key) ? key : formatInlineValue(key))).join('.');
}

function formatInlineValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(formatInlineValue).join(', ')}]`;
  if (!isTable(value)) return stringify({ value }).replace('value = ', '').trimEnd();
  const assignments = Object.entries(value).map(([key, element]) => formatAssignment([key], element));
  return `{ ${assignments.join(', ')} }`;
}

function startsWith(keys: KeyPath, start: KeyPath): boolean {
  return start.every((key, index) => keys[index] === key);
}

function joinStatements(statements: readonly Statement[]): string {
  return statements.map(({ text }) => text).join('');
}

function ensureTrailingNewline(text: string, eol: string): string {
  return text === '' || text.endsWith('\n') ? text : text + eol;
}
