import { type Heading, MarkdownDocument } from '@groundwork/markdown';
import type { SourceText } from '../source-text';
import { type Outline, type OutlinePassage, splitPassage } from './passage';

type SectionHeading = Pick<Heading, 'text' | 'line'>;

const UNDERLINE = /^([=\-~^"'*#+])\1{2,} *$/;
/** Headings of AsciiDoc, Org, POD, TOML and INI. */
const MARKED_HEADING = /^(?:={1,6}|=head\d) +(\S.*)$|^\[{1,2}([\w"][^[\]]*)\]{1,2} *$/;
const MAX_HEADING_CHARACTERS = 200;
/** A section shorter than this is merged with the next one. */
const MIN_SECTION_CHARACTERS = 60;

export function outlineMarkdown(source: SourceText): Outline {
  // The parser would treat a lone CR as a line break, and its line numbers would then differ.
  return splitSections(new MarkdownDocument(source.text.replaceAll('\r', ' ')).headings, source);
}

/** Outlines a text format other than markdown that has headings. */
export function outlineHeadedText(source: SourceText): Outline {
  const headings: SectionHeading[] = [];
  for (let line = 1, count = source.lineCount; line <= count; line++) {
    const text = source.getLines(line);
    if (text === '' || text.length > MAX_HEADING_CHARACTERS || UNDERLINE.test(text)) continue;
    const marked = MARKED_HEADING.exec(text);
    const below = source.getLines(line + 1);
    const isUnderlined = UNDERLINE.test(below) && below.length >= text.length - 2 && /^\S/.test(text);
    if (marked || isUnderlined) headings.push({ text: marked?.[1] ?? marked?.[2] ?? text, line });
  }
  return splitSections(headings, source);
}

/** Returns a heading's text without its markup. */
export function extractHeading(line: string): string {
  return line
    .slice(0, 2 * MAX_HEADING_CHARACTERS)
    .replace(/^[#=[\s]+/, '')
    .replace(/ #+$|(?<=^[^[]*)\]+$/, '')
    .trim();
}

function splitSections(headings: readonly SectionHeading[], source: SourceText): Outline {
  const passages: OutlinePassage[] = [];
  let startLine = 1;
  [undefined, ...headings].forEach((heading, index) => {
    const endLine = (headings[index]?.line ?? source.lineCount + 1) - 1;
    const isShort = source.getLineEnd(endLine) - source.getLineStart(startLine) < MIN_SECTION_CHARACTERS;
    if (endLine < startLine || (isShort && index < headings.length)) return;
    for (const piece of splitPassage(source, {
      startLine,
      endLine,
      title: heading?.text,
      titleLine: heading?.line,
    }))
      passages.push(piece);
    startLine = endLine + 1;
  });
  return { passages, names: headings.map(({ text }) => text) };
}
