/** Handwritten code averages about 35 characters per line, and unwrapped prose a few hundred. */
const MIN_MINIFIED_LINE_LENGTH = 300;
/** A shorter line with few spaces may be a handwritten URL or regular expression. */
const MIN_ENCODED_LENGTH = 2000;
const MAX_SPACE_RATIO = 1 / 12;
/** Characters of scripts that are written without spaces count as spaces. */
const NOT_SPACES = /[^ \t\u0e00-\u0eff\u3000-\u9fff]+/g;
const ENCODED_RUN = new RegExp(String.raw`(?<![\w+/=-])[\w+/=-]{${MIN_ENCODED_LENGTH},}`, 'g');
const PLACEHOLDER = '…';

interface LineRange {
  readonly start: number;
  readonly end: number;
}

/** Replaces each run of base64 and each line of minified code with an ellipsis. Line numbers and indentation are unchanged. */
export function omitEncodedLines(source: string): string {
  if (findDenseLines(source).length === 0) return source;
  const text = source.replace(ENCODED_RUN, PLACEHOLDER);
  const denseLines = findDenseLines(text);
  const longLines = denseLines.filter(({ start, end }) => end - start >= MIN_ENCODED_LENGTH);
  // Some minifiers wrap their output, so shorter lines count too when they are most of the remaining text.
  const wrappedLength = sumLengths(denseLines) - sumLengths(longLines);
  const isWrapped = wrappedLength >= Math.max(MIN_ENCODED_LENGTH, (text.length - sumLengths(longLines)) / 2);

  let result = '';
  let offset = 0;
  for (const { start, end } of isWrapped ? denseLines : longLines) {
    result += text.slice(offset, start + text.slice(start, end).search(/\S|$/)) + PLACEHOLDER;
    offset = end;
  }
  return result + text.slice(offset);
}

function findDenseLines(text: string): LineRange[] {
  const lines: LineRange[] = [];
  for (let start = 0, end: number; start < text.length; start = end + 1) {
    end = (text.indexOf('\n', start) + 1 || text.length + 1) - 1;
    if (end - start < MIN_MINIFIED_LINE_LENGTH) continue;
    const spaceCount = text.slice(start, end).replace(NOT_SPACES, '').length;
    if (spaceCount < (end - start) * MAX_SPACE_RATIO) lines.push({ start, end });
  }
  return lines;
}

function sumLengths(lines: readonly LineRange[]): number {
  return lines.reduce((total, { start, end }) => total + end - start, 0);
}
