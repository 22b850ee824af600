import {
  findNodeAtLocation,
  type Node,
  parse,
  type ParseError,
  parseTree,
  printParseErrorCode,
  stripComments,
  visit,
} from 'jsonc-parser';
import { FileSyntaxError, getLineEnding, type KeyPath, setValueAtPath, type Syntax } from './syntax';

const PARSE_OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };
const STRING_OR_COMMENT = /"[^"\\]*(?:\\.[^"\\]*)*"|\/\/[^\r\n]*|\/\*[^]*?\*\//g;

export const jsonc: Syntax = {
  parse(text) {
    const errors: ParseError[] = [];
    const value: unknown = parse(text, errors, PARSE_OPTIONS);
    const [firstError] = errors;
    if (!firstError) return value ?? {};
    const reason = printParseErrorCode(firstError.error).replace(/\B[A-Z]/g, ' $&');
    throw new FileSyntaxError(
      text.slice(0, firstError.offset).split(/\r\n?|\n/).length,
      reason.toLowerCase(),
    );
  },

  listKeyLines(text) {
    const keyLines: [KeyPath, number][] = [];
    visit(
      text,
      {
        onObjectProperty: (key, _offset, _length, line, _column, getPath) =>
          void keyLines.push([[...getPath().map(String), key], line + 1]),
      },
      PARSE_OPTIONS,
    );
    return keyLines;
  },

  // jsonc-parser's edit functions reformat adjacent lines, and move or drop their comments.
  set(text, keys, value) {
    const root = parseTree(text, [], PARSE_OPTIONS);
    if (value === undefined) return removeProperty(text, root && findNodeAtLocation(root, [...keys])?.parent);
    if (root) return setInNode(text, root, keys, value);
    const comments = text.trim() && text.trimEnd() + getLineEnding(text);
    return comments + formatValue(setValueAtPath({}, keys, value), '', text) + getLineEnding(text);
  },
};

function setInNode(text: string, node: Node, keys: KeyPath, value: unknown): string {
  const [key, ...rest] = keys;
  if (key === undefined || node.type !== 'object') {
    const formatted = formatValue(setValueAtPath({}, keys, value), getLineIndent(text, node.offset), text);
    return text.slice(0, node.offset) + formatted + text.slice(node.offset + node.length);
  }
  const child = findNodeAtLocation(node, [key]);
  return child
    ? setInNode(text, child, rest, value)
    : appendProperty(text, node, key, setValueAtPath({}, rest, value));
}

function appendProperty(text: string, object: Node, key: string, value: unknown): string {
  const eol = getLineEnding(text);
  const outer = getLineIndent(text, object.offset);
  const indent = outer + detectIndentUnit(text);
  const last = object.children?.at(-1);
  const lastEnd = last ? last.offset + last.length : object.offset + 1;
  const brace = object.offset + object.length - 1;
  const comments = text.slice(lastEnd, brace).trimEnd();
  const closing = text.slice(lastEnd + comments.length, brace);
  const hasTrailingComma = stripComments(comments).includes(',');
  return [
    text.slice(0, lastEnd),
    last && !hasTrailingComma ? ',' : '',
    comments,
    `${eol}${indent}${JSON.stringify(key)}: ${formatValue(value, indent, text)}`,
    hasTrailingComma ? ',' : '',
    /[\r\n]/.test(closing) ? closing : eol + outer,
    text.slice(brace),
  ].join('');
}

/** Removes `property` and one comma. All comments are preserved, including those inside it. */
function removeProperty(text: string, property: Node | undefined): string {
  if (!property) return text;
  const end = property.offset + property.length;
  const comments = Array.from(
    text.slice(property.offset, end).matchAll(STRING_OR_COMMENT),
    ([token]) => token,
  ).filter((token) => !token.startsWith('"'));
  let before = text.slice(0, property.offset);
  let after = text.slice(end);

  const blanked = text.replace(STRING_OR_COMMENT, (token) =>
    (token.startsWith('"') ? '"' : ' ').repeat(token.length),
  );
  const next = end + blanked.slice(end).search(/\S/);
  const previous = blanked.slice(0, property.offset).trimEnd().length - 1;
  if (text[next] === ',') after = text.slice(end, next) + text.slice(next + 1);
  else if (text[previous] === ',') before = before.slice(0, previous) + before.slice(previous + 1);

  const newLine = getLineEnding(text) + getLineIndent(text, property.offset);
  before += comments.map((comment) => comment + newLine).join('');
  return (/^[ \t]*[\r\n]/.test(after) ? before.trimEnd() : before) + after;
}

function formatValue(value: unknown, indent: string, document: string): string {
  return JSON.stringify(value, undefined, detectIndentUnit(document)).replaceAll(
    '\n',
    getLineEnding(document) + indent,
  );
}

function detectIndentUnit(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
}

function getLineIndent(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
}
