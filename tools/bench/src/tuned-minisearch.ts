import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { MarkdownDocument } from '@groundwork/markdown';
import { STOP_WORDS } from '@groundwork/search';
import MiniSearch from 'minisearch';
import { stem } from 'porter2';

/** The peer: camelCase splitting, Groundwork's stop words, Porter2, field boosts, and fuzzy and prefix matching. */
export function createTunedMiniSearch(corpus: string): (query: string) => string[] {
  const index = new MiniSearch({
    fields: ['name', 'description', 'headings', 'body'],
    tokenize: (text) => text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').split(/[^\p{L}\p{N}]+/u),
    processTerm: (term) => (STOP_WORDS.has(term.toLowerCase()) ? null : stem(term.toLowerCase())),
    searchOptions: { boost: { name: 3, description: 2, headings: 2 }, fuzzy: 0.2, prefix: true },
  });
  for (const file of readdirSync(corpus, { recursive: true, encoding: 'utf8' })) {
    if (!/\.(md|markdown|mdx)$/i.test(file)) continue;
    const markdown = new MarkdownDocument(readFileSync(path.join(corpus, file), 'utf8'));
    index.add({
      id: file.split(path.sep).join('/'),
      name: `${file.replace(/\.\w+$/, '')} ${markdown.title ?? ''}`,
      description: markdown.getField('description'),
      headings: markdown.headings.map(({ text }) => text).join('\n'),
      body: markdown.body,
    });
  }
  return (query) => index.search(query).map(({ id }) => String(id));
}
