import type { Evidence } from '@groundwork/context-enricher/contract';
import type { TermLocator } from '@groundwork/search';
import { maskSecrets } from '@groundwork/secrets';
import { extractTitle } from './outline/searchable-file';
import type { Match } from './ranking/proximity-reranker';

const EXCERPT_LIMITS = { lines: 40, characters: 1600, titleCharacters: 120 };
/** The number of lines in the excerpt of a file that matched only by its name. */
const OPENING_LINES = 12;

/**
 * Quotes the whole passage if it is short, or else the lines around the best line. A very long line is
 * truncated.
 */
export function toEvidence({ path, source, passage, line }: Match, locator: TermLocator): Evidence {
  const last = source.clampLine(passage?.endLine ?? OPENING_LINES);
  const first = Math.min(passage?.startLine ?? 1, last);
  const fits = (from: number, to: number): boolean =>
    from >= first &&
    to <= last &&
    to - from < EXCERPT_LIMITS.lines &&
    source.getLineEnd(to) - source.getLineStart(from) <= EXCERPT_LIMITS.characters;

  let startLine = Math.min(line, last);
  let endLine = startLine;
  for (let size = -1; endLine - startLine > size;) {
    size = endLine - startLine;
    if (fits(startLine - 1, endLine)) startLine--;
    if (fits(startLine, endLine + 1)) endLine++;
  }
  while (startLine < endLine && source.getLines(startLine).trim() === '') startLine++;
  while (startLine < endLine && source.getLines(endLine).trim() === '') endLine--;

  const getMaskedText = (from: number, to: number, skipped = 0): string => {
    const start = source.getLineStart(from) + skipped;
    const end = Math.min(source.getLineEnd(to), start + EXCERPT_LIMITS.characters);
    const text = maskSecrets(source.text, { file: path, start, end });
    return `${skipped > 0 ? '…' : ''}${text}${end < source.getLineEnd(to) ? '…' : ''}`;
  };
  const { titleLine } = passage ?? {};
  const title = titleLine === undefined ? undefined : extractTitle(path, getMaskedText(titleLine, titleLine));
  const text = source.getLines(startLine, endLine);
  const prefixLength =
    text.length > EXCERPT_LIMITS.characters
      ? locator.findFirstOffset(text) - EXCERPT_LIMITS.characters / 4
      : 0;
  return {
    source: 'files',
    path,
    startLine,
    endLine,
    ...(title && { title: title.slice(0, EXCERPT_LIMITS.titleCharacters) }),
    excerpt: getMaskedText(startLine, endLine, Math.max(0, prefixLength)),
  };
}
