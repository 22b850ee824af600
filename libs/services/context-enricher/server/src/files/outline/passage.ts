import type { Passage } from '@groundwork/search';
import type { SourceText } from '../source-text';

/** A declaration or section, or a chunk of a long one. */
export interface OutlinePassage extends Passage {
  readonly title?: string;
}

export interface Outline {
  readonly passages: readonly OutlinePassage[];
  /** The names that the file declares, or its headings. */
  readonly names: readonly string[];
}

/** Words that are further apart than this are seldom about the same topic. */
const MAX_PASSAGE_SIZE = { lines: 60, characters: 2400 };

export function fitsOnePassage(source: SourceText, startLine: number, endLine: number): boolean {
  return (
    endLine - startLine < MAX_PASSAGE_SIZE.lines &&
    source.getLineEnd(endLine) - source.getLineStart(startLine) <= MAX_PASSAGE_SIZE.characters
  );
}

/** Splits a passage that is too long, at blank lines where possible. */
export function splitPassage(source: SourceText, passage: OutlinePassage): OutlinePassage[] {
  const pieces: OutlinePassage[] = [];
  let { startLine } = passage;
  while (startLine < passage.endLine && !fitsOnePassage(source, startLine, passage.endLine)) {
    let endLine = startLine;
    while (fitsOnePassage(source, startLine, endLine + 1)) endLine++;
    endLine = findLastBlankLine(source, (startLine + endLine) / 2, endLine) ?? endLine;
    pieces.push({ ...passage, startLine, endLine });
    startLine = endLine + 1;
  }
  return [...pieces, { ...passage, startLine }];
}

function findLastBlankLine(source: SourceText, after: number, last: number): number | undefined {
  for (let line = last; line > after; line--) if (source.getLines(line).trim() === '') return line;
  return undefined;
}
