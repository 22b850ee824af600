import { parse } from 'smol-toml';
import { isTable, type KeyPath } from './syntax';

export const STRING_OR_COMMENT =
  /"""(?:[^\\]|\\[^])*?"{3,5}|'{3}[^]*?'{3,5}|"(?:[^"\\]|\\.)*"|'[^']*'|#[^\r\n]*/g;
const TOKEN = new RegExp(`${STRING_OR_COMMENT.source}|[[\\]{}\n]`, 'g');

/** A table header or an assignment, with its line ending; or else a blank or comment line, which has no keys. */
export interface Statement {
  readonly kind: 'header' | 'assignment' | 'other';
  readonly text: string;
  /** From the root of the document. */
  readonly keys: KeyPath;
  /** The key path of the enclosing table header. */
  readonly section: KeyPath;
}

/** Splits a valid document, since the parser gives no positions. */
export function splitStatements(document: string): Statement[] {
  const statements: Statement[] = [];
  let section: KeyPath = [];
  for (const text of splitStatementTexts(document)) {
    if (/^\s*(#|$)/.test(text)) statements.push({ kind: 'other', text, keys: [], section });
    else if (/^\s*\[/.test(text)) {
      section = getFirstKeyPath(tryParse(text));
      statements.push({ kind: 'header', text, keys: section, section });
    } else {
      const keys = [...section, ...getFirstKeyPath(tryParse(`${extractKeyPart(text)}0`))];
      statements.push({ kind: 'assignment', text, keys, section });
    }
  }
  return statements;
}

/** A statement ends at the first line break that is outside every string and bracket. */
function* splitStatementTexts(document: string): Generator<string> {
  let start = 0;
  let depth = 0;
  for (const { 0: token, index } of document.matchAll(TOKEN)) {
    if (token === '[' || token === '{') depth++;
    else if (token === ']' || token === '}') depth--;
    else if (token === '\n' && depth === 0) yield document.slice(start, (start = index + 1));
  }
  if (start < document.length) yield document.slice(start);
}

/** Replaces the value of `assignment`, preserving its key and trailing comment. */
export function replaceAssignedValue(assignment: string, value: string): string {
  const end = [...assignment.matchAll(/[ \t]*(#|\r?\n|$)/g)].find(({ index }) =>
    tryParse(assignment.slice(0, index)),
  );
  return extractKeyPart(assignment) + value + assignment.slice(end?.index);
}

function extractKeyPart(assignment: string): string {
  const candidates = [...assignment.matchAll(/=[ \t]*/g)].map((sign) =>
    assignment.slice(0, sign.index + sign[0].length),
  );
  return candidates.find((candidate) => tryParse(`${candidate}0`)) ?? '';
}

function getFirstKeyPath(value: unknown): string[] {
  const [first] = isTable(value) ? Object.entries(value) : [];
  return first ? [first[0], ...getFirstKeyPath(first[1])] : [];
}

function tryParse(text: string): object | undefined {
  try {
    return parse(text, { integersAsBigInt: true });
  } catch {
    return undefined;
  }
}
