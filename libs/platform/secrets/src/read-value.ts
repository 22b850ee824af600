import type { Span } from './secret';
import { isInStringOrComment, isMinified, matchAtOffset, type Syntax } from './text-context';
import { getShape, Shape } from './value-shape';

const QUOTED =
  /[rbufLN@]?(?:("{3}|'{3})\s{0,40}([^]{1,4000}?)\s{0,40}\1|(\\{1,3}["']|&quot;|`{2})([^\r\n]{1,4000}?)\3|(["'`])((?:\\.|\5\5(?=\w)|(?!\5)[^\\\r\n]){1,16000})\5|(?:[“‘]|%?q\{)([^”’}\r\n]{1,400})[”’}])/dy;
const CONCATENATION =
  /\s{0,40}[+.]\s{0,40}(?=["'])|[ \t]{0,4}\\?\r?\n[ \t]{1,40}(?=(["'])[^\s"']{1,400}\1(?![ \t]{0,4}[:=]))/y;
/**
 * The length limit of the three patterns below. A longer value is classified by its start, and then masked
 * whole.
 */
const MAX_UNQUOTED_LENGTH = 400;
const WORD =
  /(?:(?!\\[nr"]|%2[26](?:\w{1,40}%3D|%)|<\/|\]\]>|[&,][A-Za-z][\w.-]{0,40}=|;(?:[\w ]{1,40}=|\s|$|["']))[^\s"'`]){1,400}/y;
const REST_OF_LINE = /(?:(?![ \t]#)[^\r\n]){1,400}/y;
const UNTIL_BRACE = /[^}\r\n]{1,400}/y;
const REST_OF_WORD = /[^\s"'`]*/y;
const CODE_OPERATOR = /^![01!]|&&|\|\||\?\?|[!=]==|=>|\)\{|[,;].*[:=(]|^[\w$.]+[([?]/;
const LINE_END = /[ \t]{0,40}(?:[\r\n#|;&"'`<\\]|$)/y;
const EXPRESSION =
  /^(await|new|[a-z_$][\w$]*(\([^\d]*|\[[^\d]*|((\??\.|::|->)[a-z_$][a-z_$]*\d{0,2})+([([].*|[,)]*)))$/i;

/** The content of the string literal that starts at `offset`. */
export function readString(text: string, offset: number): Span | undefined {
  const indices = matchAtOffset(QUOTED, text, offset)?.indices;
  const span = indices?.[2] ?? indices?.[4] ?? indices?.[6] ?? indices?.[7];
  // In `"password: " + input + "!"`, the quote after the name closes a string.
  return span && !/^(\s|[+,)\]}.;:]+(\s|$)|[+,.]\$?[A-Za-z_.]*[+,.]?$)/.test(text.slice(...span))
    ? span
    : undefined;
}

export function* readConcatenatedStrings(text: string, firstEnd: number): Generator<Span> {
  for (let end = firstEnd; /["']/.test(text.charAt(end));) {
    const operator = matchAtOffset(CONCATENATION, text, end + 1)?.[0];
    const span = operator && readString(text, end + 1 + operator.length);
    if (!span) return;
    yield span;
    end = span[1];
  }
}

export function readUnquoted(
  text: string,
  offset: number,
  linePrefix: string,
  separator: string,
  syntax: Syntax,
): Span | undefined {
  const isEmbedded = isInStringOrComment(linePrefix);
  if ((isMinified(linePrefix, syntax) || (syntax === 'code' && !isEmbedded)) && separator !== '=')
    return undefined;
  const isSetting = syntax === 'settings' && /^[\s-]*$/.test(linePrefix) && /[:=]\s*$/.test(separator);
  const pattern = linePrefix.endsWith('${') ? UNTIL_BRACE : isSetting ? REST_OF_LINE : WORD;
  const match = matchAtOffset(pattern, text, offset)?.[0].trimEnd();
  if (!match) return undefined;
  const end = offset + match.length;
  if (pattern === WORD && (syntax === 'code' || isMinified(linePrefix, syntax)) && CODE_OPERATOR.test(match))
    return undefined;
  if (match.length === MAX_UNQUOTED_LENGTH) return [offset, end];
  if (pattern !== WORD) return /^[[{]|^(var|local|data|module)\./.test(match) ? undefined : [offset, end];

  const value = match.replace(/(?:[.,:)\]}]|\*\*){1,4}$/, '');
  if (EXPRESSION.test(match) || EXPRESSION.test(value)) return undefined;
  if (syntax === 'code' && !isEmbedded && getShape(value) < Shape.complex) return undefined;
  // A plain word is a value only where it cannot be the start of a sentence or the end of one.
  const isWholeValue =
    !separator.endsWith(' ') ||
    (syntax !== 'code' &&
      value === match &&
      !/[A-Za-z] $/.test(linePrefix) &&
      matchAtOffset(LINE_END, text, end) !== null) ||
    /\b(ENV|ARG|login \S+) $/.test(linePrefix);
  return isWholeValue || /\d/.test(value) || getShape(value) >= Shape.mixed
    ? [offset, offset + value.length]
    : undefined;
}

/** Extends an unquoted value that was cut off at its maximum length to the end of its word. */
export function findValueEnd(text: string, [start, end]: Span): number {
  return end - start === MAX_UNQUOTED_LENGTH
    ? end + (matchAtOffset(REST_OF_WORD, text, end)?.[0].length ?? 0)
    : end;
}
