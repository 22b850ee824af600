import { foldText } from './fold';
import type { QueryTerm } from './query';
import { getTermPrefix } from './words';

/**
 * Locates query terms in text, for snippets. Searching for their stems is far faster than stemming the text.
 */
export class TermLocator {
  private readonly stems: readonly { readonly stem: string; readonly weight: number }[];

  constructor(terms: readonly QueryTerm[]) {
    this.stems = terms.map(({ term, weight, scores }) => ({
      stem: getTermPrefix(term),
      weight: weight * scores.idf,
    }));
  }

  /** Returns the index of the line with the highest total weight of query terms. */
  findBestLine(lines: readonly string[]): number {
    let best = { index: 0, weight: 0 };
    lines.forEach((line, index) => {
      const folded = foldText(line);
      let total = 0;
      for (const { stem, weight } of this.stems) {
        // A match inside a word may be part of a compound or a coincidence, so it weighs less.
        if (folded.includes(stem)) total += findWordStart(folded, stem) < 0 ? weight / 4 : weight;
      }
      if (total > best.weight) best = { index, weight: total };
    });
    return best.index;
  }

  /** Returns the approximate offset of the first query term in `text`, or 0 if there is none. */
  findFirstOffset(text: string): number {
    const folded = foldText(text);
    const offsets = this.stems.map(({ stem }) => findWordStart(folded, stem)).filter((offset) => offset >= 0);
    return offsets.length > 0 ? Math.min(...offsets) : 0;
  }
}

function findWordStart(text: string, stem: string): number {
  let offset = text.indexOf(stem);
  while (offset > 0 && /[a-z]/.test(text.charAt(offset - 1))) offset = text.indexOf(stem, offset + 1);
  return offset;
}
