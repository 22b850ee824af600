import type { IndexContents } from './index-contents';
import type { QueryTerm } from './query';
import type { SparseScores } from './sparse-scores';

export type TermGroups = readonly (readonly QueryTerm[])[];

interface ScoredPassage {
  /** The global row index. */
  readonly row: number;
  readonly score: number;
}

/**
 * Accumulates each document's score for a query, and an upper bound for the scores of its passages. Passages
 * far outnumber documents, so they are scored only for documents that can still rank high enough.
 */
export class ScoreAccumulator {
  private readonly documents: ScoreTotals;
  private readonly upperBounds: ScoreTotals;
  private groups: TermGroups = [];
  private readonly rows: ScoreTotals;

  constructor(private readonly contents: IndexContents) {
    const { documents } = contents;
    this.documents = new ScoreTotals(documents.length);
    this.upperBounds = new ScoreTotals(documents.length);
    this.rows = new ScoreTotals(
      documents.reduce((maxRowCount, { rowCount }) => Math.max(maxRowCount, rowCount), 0),
    );
  }

  /** Indexed by document index. */
  get documentScores(): Float32Array {
    return this.documents.totals;
  }

  /** Indexed by document index. No passage of the document has a higher score. */
  get passageUpperBounds(): Float32Array {
    return this.upperBounds.totals;
  }

  /**
   * A group holds alternative terms for one concept. Only its highest score counts, so synonyms do not add
   * up.
   */
  score(groups: TermGroups): void {
    this.groups = groups;
    const documentCount = this.contents.documents.length;
    this.documents.sumGroups(groups, 'documents', 0, documentCount);
    this.upperBounds.sumGroups(groups, 'bestPassages', 0, documentCount);
  }

  /** Returns up to `count` passages, highest score first. Ties go to the earlier passage. */
  findBestPassages(documentIndex: number, count: number): ScoredPassage[] {
    const first = this.contents.firstRows[documentIndex] ?? 0;
    const rowCount = this.contents.documents[documentIndex]?.rowCount ?? 0;
    this.rows.sumGroups(this.groups, 'passages', first, rowCount);
    const { totals } = this.rows;
    const best: ScoredPassage[] = [];
    for (let offset = 0, minScore = 0; offset < rowCount; offset++) {
      const score = totals[offset] ?? 0;
      if (score <= minScore) continue;
      best.splice(best.findLastIndex((passage) => passage.score >= score) + 1, 0, {
        row: first + offset,
        score,
      });
      if (best.length > count) best.pop();
      minScore = best[count - 1]?.score ?? 0;
    }
    return best;
  }
}

/** Reuses its arrays between queries, which is faster than allocating them for a large index. */
export class ScoreTotals {
  readonly totals: Float32Array;
  /** For each id, the highest score of a term in the current group. */
  private readonly groupMaxima: Float32Array;

  constructor(size: number) {
    this.totals = new Float32Array(size);
    this.groupMaxima = new Float32Array(size);
  }

  /** Sums the scores of `count` ids, starting at `first`. */
  sumGroups(
    groups: TermGroups,
    kind: 'documents' | 'bestPassages' | 'passages',
    first: number,
    count: number,
  ): void {
    this.totals.fill(0, 0, count);
    for (const terms of groups) {
      this.groupMaxima.fill(0, 0, count);
      for (const { weight, scores } of terms)
        this.addTermScores(scores[kind], weight * scores.idf, first, first + count);
    }
  }

  /** Adds only the amount by which a score exceeds the group's maximum, and updates that maximum. */
  private addTermScores(sparse: SparseScores, factor: number, first: number, end: number): void {
    const { totals, groupMaxima } = this;
    const { ids, scores } = sparse;
    for (let index = sparse.findLowerBound(first); index < ids.length; index++) {
      const documentIndex = ids[index] ?? 0;
      if (documentIndex >= end) return;
      const offset = documentIndex - first;
      const score = factor * (scores[index] ?? 0);
      const gain = score - (groupMaxima[offset] ?? 0);
      if (gain <= 0) continue;
      totals[offset] = (totals[offset] ?? 0) + gain;
      groupMaxima[offset] = score;
    }
  }
}
