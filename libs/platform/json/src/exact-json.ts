import { randomBytes } from 'node:crypto';
import { ExactNumber } from './exact-number';

const QUOTE = 0x22;
const MINUS = 0x2d;
const DOT = 0x2e;
const ZERO = 0x30;
const NINE = 0x39;
const BACKSLASH = 0x5c;
/** A double reproduces any decimal of up to this many digits. */
const MAX_SAFE_DIGITS = 15;

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const KEY_SEPARATOR = /\s*:/y;

/** Marks a string that stands for a number during one parse. It is never sent, so no input can contain it. */
let parsePrefix: string | undefined;

/**
 * JSON.parse, with an ExactNumber for each number that JSON.stringify would write differently, and for each unsafe
 * integer. A reviver could read `context.source`, but it is several times slower, and overflows the stack on deep input.
 */
export function parseExactJson(text: string): unknown {
  const ranges = findExactNumbers(text);
  if (ranges.length === 0) return JSON.parse(text);

  const prefix = (parsePrefix ??= randomBytes(9).toString('base64'));
  let quoted = '';
  let offset = 0;
  for (const [start, end] of ranges) {
    quoted += `${text.slice(offset, start)}"${prefix}${text.slice(start, end)}"`;
    offset = end;
  }
  try {
    return reviveNumbers(JSON.parse(quoted + text.slice(offset)), prefix);
  } catch {
    // The SyntaxError must quote the original text.
    return JSON.parse(text);
  }
}

/** Returns undefined if `text` is not JSON. */
export function tryParseExactJson(text: string): unknown {
  try {
    return parseExactJson(text);
  } catch {
    return undefined;
  }
}

/** Whether `parseExactJson(text)` would return an ExactNumber anywhere. */
export function needsExactParse(text: string): boolean {
  return findExactNumbers(text).length > 0;
}

function findExactNumbers(text: string): [start: number, end: number][] {
  const ranges: [number, number][] = [];
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) index = findClosingQuote(text, index);
    else if (code === MINUS || isDigit(code)) {
      const start = index;
      let end = skipShortDecimal(text, start);
      if (end < 0) {
        NUMBER.lastIndex = start;
        if (!NUMBER.test(text)) continue;
        end = KEY_SEPARATOR.lastIndex = NUMBER.lastIndex;
        // Quoting a number in the position of a key would make invalid JSON valid.
        if (!isReproducible(text.slice(start, end)) && !KEY_SEPARATOR.test(text)) ranges.push([start, end]);
      }
      index = end - 1;
    }
  }
  return ranges;
}

function findClosingQuote(text: string, openingIndex: number): number {
  for (let index = text.indexOf('"', openingIndex + 1); index >= 0; index = text.indexOf('"', index + 1)) {
    let backslashCount = 0;
    while (text.charCodeAt(index - 1 - backslashCount) === BACKSLASH) backslashCount++;
    if (backslashCount % 2 === 0) return index;
  }
  return text.length;
}

/** Returns the end of a number such as 42 or -3.25, which needs no conversion to be known reproducible, or else -1. */
function skipShortDecimal(text: string, start: number): number {
  const firstDigit = text.charCodeAt(start) === MINUS ? start + 1 : start;
  let end = firstDigit;
  while (isDigit(text.charCodeAt(end))) end++;
  if (text.charCodeAt(end) === DOT) {
    do end++;
    while (isDigit(text.charCodeAt(end)));
    if (text.charCodeAt(end - 1) === ZERO || text.startsWith('0.000000', firstDigit)) return -1;
  } else if (firstDigit > start && text.charCodeAt(firstDigit) === ZERO) return -1;
  return end - firstDigit > MAX_SAFE_DIGITS || text[end] === 'e' || text[end] === 'E' ? -1 : end;
}

function isDigit(code: number): boolean {
  return code >= ZERO && code <= NINE;
}

function isReproducible(numberText: string): boolean {
  const value = Number(numberText);
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER && String(value) === numberText;
}

function reviveNumbers(root: unknown, prefix: string): unknown {
  const numbers = new Map<string, ExactNumber>();
  const createNumber = (quoted: string): ExactNumber => new ExactNumber(quoted.slice(prefix.length));
  const result = { root };
  const pending: Record<string, unknown>[] = [result];
  for (let container = pending.pop(); container; container = pending.pop()) {
    for (const key of Array.isArray(container) ? container.keys() : Object.keys(container)) {
      const member = container[key];
      if (typeof member === 'object' && member !== null) pending.push(member as Record<string, unknown>);
      else if (typeof member === 'string' && member.startsWith(prefix))
        container[key] = numbers.getOrInsertComputed(member, createNumber);
    }
  }
  return result.root;
}
