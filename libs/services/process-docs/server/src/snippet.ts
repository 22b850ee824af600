import { type MarkdownDocument, toPlainText } from '@groundwork/markdown';
import { foldText, type TermLocator } from '@groundwork/search';
import type { Match } from './best-matches';
import type { Phrase } from './literal-text';

interface Snippet {
  readonly snippet: string;
  readonly line: number;
}

const SNIPPET_CHARACTERS = 200;
const PREFIX_CHARACTERS = 60;
const FOLLOWING_LINES = 4;
/** A line can be megabytes long, and only this much around the match is parsed. */
const MAX_LINE_CHARACTERS = 600;
const BLOCK_MARKS = /^\s*(?:(?:#{1,6}|>|[-*+]|\d+[.)]|\[[ xX]\])\s+)+|^(?:[-=|: ]{3,}|\s*(?:```|~~~).*)$/;

type Locate = (text: string) => number;

/** Returns plain text from the line that best matches the query, and that line's number. */
export function createSnippet(
  { text, passage, isLiteral }: Match,
  phrase: Phrase,
  locator: TermLocator,
): Snippet {
  const { markdown, summary } = text.document;
  const phraseLine = isLiteral
    ? (text.findLine(phrase, passage?.startLine) ?? text.findLine(phrase))
    : undefined;
  if (phraseLine !== undefined) {
    return { snippet: quotePhrase(markdown, phraseLine, phrase), line: phraseLine };
  }

  const locate: Locate = (source) => locator.findFirstOffset(source);
  if (!passage) {
    const opening = summary.description || extractProse(markdown, markdown.bodyLine, locate);
    return { snippet: truncateAround(opening, locate, SNIPPET_CHARACTERS), line: 1 };
  }
  const line =
    passage.startLine + locator.findBestLine(markdown.lines.slice(passage.startLine - 1, passage.endLine));
  return { snippet: truncateAround(extractProse(markdown, line, locate), locate, SNIPPET_CHARACTERS), line };
}

function quotePhrase(markdown: MarkdownDocument, line: number, { text }: Phrase): string {
  const locate: Locate = (source) => foldText(source).indexOf(text);
  const prose = extractProse(markdown, line, locate);
  // The phrase may be in the markup, such as a link's URL.
  return truncateAround(
    locate(prose) >= 0 ? prose : markdown.text(line, line).trim(),
    locate,
    SNIPPET_CHARACTERS,
  );
}

/** A heading or a short line gives little context, so the following lines fill the snippet. */
function extractProse({ lines }: MarkdownDocument, line: number, locate: Locate): string {
  let prose = '';
  for (const source of lines.slice(line - 1, line + FOLLOWING_LINES)) {
    if (prose.length > SNIPPET_CHARACTERS / 2) break;
    prose =
      `${prose} ${toPlainText(truncateAround(source, locate, MAX_LINE_CHARACTERS).replace(BLOCK_MARKS, ''))}`.trim();
  }
  return prose;
}

/** Returns about `length` characters of `text`, starting shortly before the offset that `locate` returns. */
function truncateAround(text: string, locate: Locate, length: number): string {
  if (text.length <= length) return text;
  const start = Math.max(0, Math.min(locate(text) - PREFIX_CHARACTERS, text.length - length));
  let cut = text.slice(start, start + length);
  if (start > 0) cut = `…${cut.replace(/^\S{0,20}\s/, '')}`;
  if (start + length < text.length) cut = `${cut.replace(/\s\S{0,20}$/, '')}…`;
  return cut.replace(/\p{Surrogate}/gu, '');
}
