import MarkdownIt, { type Token } from 'markdown-it';

const parser = new MarkdownIt({ html: true });

/** Converts a line of markdown to plain text, without emphasis marks, link targets or tags. */
export function toPlainText(markdown: string): string {
  const text = /[*_`[<&\\~]/.test(markdown) ? joinTokenText(parser.parseInline(markdown, {})) : markdown;
  return text.replace(/\s+/g, ' ').trim();
}

function joinTokenText(tokens: readonly Token[]): string {
  return tokens
    .map(({ type, content, children }) => {
      if (children) return joinTokenText(children);
      if (type.endsWith('break')) return ' ';
      return type === 'html_inline' ? '' : content;
    })
    .join('');
}

/** The words in a link's URL are not about the page's topic, so they are not indexed. */
export function removeLinkTargets(markdown: string): string {
  return markdown.replace(/\]\([^()\s]*\)/g, ']');
}
