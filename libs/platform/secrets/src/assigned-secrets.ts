import { SEPARATORS } from './name-separators';
import { findValueEnd, readConcatenatedStrings, readString, readUnquoted } from './read-value';
import { createContextSecret, type Secret, type Span } from './secret';
import { getMinimumShape, isSecretReference, NAME_KEYWORD } from './secret-names';
import { getLinePrefix, matchAtOffset, type Syntax } from './text-context';
import { getShape, Shape } from './value-shape';

const NAME_TAIL = /[\w.-]{0,60}(?<![.-])(?=[^\w]|$)/y;
const NAME_HEAD = /(?<=((?:\w[\w.-]{0,60})?))/y;
/** The qualifier in a label such as "API key". */
const LABEL_HEAD =
  /\b(?:api|access|secret|private|licen[cs]e|recovery|backup|seed|signing|encryption|master|account|door) $/i;
const AUTH_SCHEME = /(?:Bearer|Basic|Token) (?=\S)/iy;
/**
 * Finds values that are assigned to a name such as `password`, in code, settings, markup, URLs and commands.
 */
export function findAssignedSecrets(text: string, syntax: Syntax): Secret[] {
  const secrets: Secret[] = [];
  const minimumShapes = new Map<string, Shape | undefined>();
  let scannedUntil = 0;
  for (const { 0: keyword, index } of text.matchAll(NAME_KEYWORD)) {
    if (index < scannedUntil) continue;
    const tail = matchAtOffset(NAME_TAIL, text, index + keyword.length)?.[0];
    if (tail === undefined) continue;
    const nameStart = index - (matchAtOffset(NAME_HEAD, text, index)?.[1]?.length ?? 0);
    const nameEnd = index + keyword.length + tail.length;
    scannedUntil = nameEnd;
    const label = LABEL_HEAD.exec(text.slice(Math.max(0, nameStart - 12), nameStart))?.[0] ?? '';
    const name = label + text.slice(nameStart, nameEnd);
    const minimumShape = minimumShapes.getOrInsertComputed(name, getMinimumShape);
    if (minimumShape === undefined) continue;
    const linePrefix = getLinePrefix(text, nameStart - label.length);
    const span = findValue(text, { name, nameEnd, linePrefix, minimumShape }, syntax);
    if (!span) continue;
    for (const part of [span, ...readConcatenatedStrings(text, span[1])]) {
      secrets.push(createContextSecret(part));
      scannedUntil = part[1];
    }
  }
  return secrets;
}

interface NameMatch {
  readonly name: string;
  readonly nameEnd: number;
  readonly linePrefix: string;
  readonly minimumShape: Shape;
}

function findValue(text: string, nameMatch: NameMatch, syntax: Syntax): Span | undefined {
  const { name, nameEnd, linePrefix } = nameMatch;
  for (const { pattern, prefix, minimumShape = Shape.plain } of SEPARATORS) {
    const separator = matchAtOffset(pattern, text, nameEnd)?.[0];
    if (separator === undefined || prefix?.test(linePrefix) === false) continue;
    const offset = nameEnd + separator.length;
    const span = readString(text, offset) ?? readUnquoted(text, offset, linePrefix, separator, syntax);
    // A quoted word before a colon is the next key.
    if (!span || (/^["']: /.test(text.slice(span[1], span[1] + 3)) && !separator.includes('='))) continue;
    const start = span[0] + (matchAtOffset(AUTH_SCHEME, text, span[0])?.[0].length ?? 0);
    const value = text.slice(start, span[1]);
    const isPin = /pin|code/i.test(name) && /^\d[\d -]{3,}#?$/.test(value);
    const hasShape = getShape(value) >= Math.max(minimumShape, nameMatch.minimumShape);
    if ((isPin || hasShape) && !isSecretReference(name, value)) return [start, findValueEnd(text, span)];
  }
  return undefined;
}
