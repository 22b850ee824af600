import MarkdownIt, { type Token } from 'markdown-it';
import { toPlainText } from './plain-text';

export interface Heading {
  /** From 1 (top level) to 6. */
  readonly level: number;
  readonly text: string;
  /** 1-based. */
  readonly line: number;
}

const MAX_HEADING_CHARACTERS = 500;
/** Later headings are treated as text, because millions of headings would take gigabytes. */
const MAX_HEADINGS = 100_000;

/**
 * The blockquote rule can take quadratic time. Without it a quote parses as a paragraph, which also hides its
 * headings.
 */
const parser = new MarkdownIt({ html: true }).disable('blockquote');
const QUOTE = /^ *>/m;

/** Discards every token except headings during parsing. The tokens of a 32 MB list would take gigabytes. */
parser.block.State = class extends parser.block.State {
  override push(type: string, tag: string, nesting: Token['nesting']): Token {
    const followsHeading = this.tokens.at(-1)?.type === 'heading_open';
    const token = super.push(type, tag, nesting);
    // A heading inside a list is part of that block, and opens no section.
    const mayBeHeading = type === 'heading_open' || type === 'html_block';
    const opensSection = mayBeHeading && token.level === 0 && this.tokens.length < 2 * MAX_HEADINGS;
    if (!opensSection && !followsHeading) this.tokens.pop();
    return token;
  }
};

export function findHeadings(lines: readonly string[], firstLine: number): Heading[] {
  const tokens: Token[] = [];
  // Text pasted from a web page or typed on a Mac can have a no-break space after the `#`.
  parser.block.parse(lines.join('\n').replaceAll('#\u00a0', '# '), parser, {}, tokens);
  return tokens.flatMap(({ type, tag, map, content }, index) => {
    if (type === 'inline' || !map) return [];
    const isHtml = type === 'html_block';
    const source = (isHtml ? extractHtmlTitle(content) : tokens[index + 1]?.content) ?? '';
    const isUnderlined = map[1] > map[0] + 1 && !isHtml;
    if (isUnderlined && QUOTE.test(source)) return [];
    const text = toPlainText(source.slice(0, MAX_HEADING_CHARACTERS).replace(/\{:? ?#[^{}]*\}$/, ''));
    return text ? [{ level: isHtml ? 1 : Number(tag.slice(1)), text, line: firstLine + map[0] }] : [];
  });
}

/** A README often centres its title with an HTML `<h1>`. */
function extractHtmlTitle(block: string): string | undefined {
  const opening = block.slice(0, 4 * MAX_HEADING_CHARACTERS).replace(/<!--.*?(-->|$)/gs, '');
  return /^\s*<(pre|script|style|textarea)\b/i.test(opening)
    ? undefined
    : /<h1\b[^>]*>(.*?)<\/h1>/is.exec(opening)?.[1];
}
