import { extractWords } from '@groundwork/search';

const WORD = /[\p{L}\p{N}\p{M}]+/gu;

/** Applies `mark` to each word of `text` that has the same stem as a word in `query`. */
export function highlightMatches(text: string, query: string, mark: (match: string) => string): string {
  const queryTerms = new Set(extractWords(query).map(({ term }) => term));
  return text.replace(WORD, (word) =>
    extractWords(word).some(({ term }) => queryTerms.has(term)) ? mark(word) : word,
  );
}
