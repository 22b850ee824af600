import { maskSecrets } from '@groundwork/secrets';

/** A password that is a plain word is recognisable only by its name or its position. */
const SECRET_HINT = new RegExp(
  [
    String.raw`pass(?!e[sd]|ing)|pwd?\b|psk|secret|token|cred|bearer|login|identified|api.?key`,
    String.raw`(?:key|auth)\W{0,3}[:=(]|authorization|basic.?auth|connect(?:ion)?\(.{0,80}["']`,
    // URLs, commands, and tokens with a prefix.
    String.raw`:[^\s:@/]{1,200}@| -[puawks]| --user|[_/]user[: ]|[_-](?=[a-z]{0,19}\d)[a-z\d]{20}|akia`,
  ].join('|'),
  'gi',
);
const BLOCK_HINT = /PRIVATE KEY|kind\W{1,4}Secret|\| {0,2}\**(?:Password|Secret|Token)/;
const LINES_AFTER_HINT = 3;

/**
 * Masks `text` for indexing and ranking. A full scan would double the time to index, so only the lines around the
 * hints are scanned. An excerpt must still be masked before it is returned.
 */
export function maskSource(text: string, file: string): string {
  // The secret in a block or a table can be any number of lines after its hint.
  if (BLOCK_HINT.test(text)) return maskSecrets(text, { file });
  const ranges = findHintRanges(text);
  const sample = ranges.map(({ start, end }) => text.slice(start, end)).join('');
  const masked = sample === '' ? sample : maskSecrets(sample, { file });
  if (masked === sample) return text;

  // Masking keeps every line break, so each line of the sample still maps to its line in the text.
  const maskedLines = masked.split('\n').values();
  let result = '';
  let offset = 0;
  for (const { start, end } of ranges) {
    result += text.slice(offset, start) + (maskedLines.next().value ?? '');
    offset = text[end - 1] === '\n' ? end - 1 : end;
  }
  return result + text.slice(offset);
}

/** One range for each line that has a hint or closely follows one, with its line break. */
function findHintRanges(text: string): { start: number; end: number }[] {
  const ranges: { start: number; end: number }[] = [];
  let hintLineEnd = 0;
  for (const { index } of text.matchAll(SECRET_HINT)) {
    if (index < hintLineEnd) continue;
    hintLineEnd = findLineEnd(text, index);
    let start = text.lastIndexOf('\n', index) + 1;
    for (let line = 0; line <= LINES_AFTER_HINT && start < text.length; line++) {
      const end = findLineEnd(text, start);
      if (start >= (ranges.at(-1)?.end ?? 0)) ranges.push({ start, end });
      start = end;
    }
  }
  return ranges;
}

function findLineEnd(text: string, offset: number): number {
  return text.indexOf('\n', offset) + 1 || text.length;
}
