import type { Passage } from './corpus';
import type { IndexContents } from './index-contents';
import { ScoreTotals, type TermGroups } from './score-accumulator';
import { FIELDS } from './segment';

export interface Hit {
  readonly key: string;
  /** Comparable only with other scores of the same search. */
  readonly score: number;
  /** The best-matching passage. Undefined if only the title or another field matched. */
  readonly passage: Passage | undefined;
}

/** A document's score is the sum of its document-level score and the score of its best passage. */
export function rankDocuments(contents: IndexContents, groups: TermGroups): Hit[] {
  const documentScores = computeTotals(groups, 'documents', contents.documents.length);
  const rowScores = computeTotals(groups, 'passages', contents.rowCount);
  const hits: Hit[] = [];
  contents.documents.forEach(({ key, rowCount }, documentIndex) => {
    const score = documentScores[documentIndex] ?? 0;
    if (score === 0) return;
    const firstRow = contents.firstRows[documentIndex] ?? 0;
    let [bestRow, bestScore] = [-1, 0];
    for (let row = firstRow + FIELDS.length; row < firstRow + rowCount; row++) {
      if ((rowScores[row] ?? 0) <= bestScore) continue;
      bestRow = row;
      bestScore = rowScores[row] ?? 0;
    }
    hits.push({ key, score: score + bestScore, passage: contents.getPassage(documentIndex, bestRow) });
  });
  return hits.sort((a, b) => b.score - a.score || (a.key < b.key ? -1 : 1));
}

function computeTotals(groups: TermGroups, kind: 'documents' | 'passages', count: number): Float32Array {
  const sums = new ScoreTotals(count);
  sums.sumGroups(groups, kind, 0, count);
  return sums.totals;
}
