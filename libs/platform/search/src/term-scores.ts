import type { IndexContents, OffsetSegment } from './index-contents';
import { PostingReader } from './postings';
import { type Field, FIELDS } from './segment';
import { SparseScores } from './sparse-scores';

export interface Scoring {
  /** The weight of a match in each field, relative to a match in the body. */
  readonly fields: Readonly<Record<Field, number>>;
  /** The boost that a passage gets for a match in its title. */
  readonly passageTitle: number;
  /**
   * BM25's k1. It is higher for a whole body, where further repetitions of a word still indicate the topic.
   */
  readonly saturation: { readonly row: number; readonly body: number };
  /**
   * The unit that IDF counts. Long documents contain nearly every word, so only passages show which are rare.
   */
  readonly idfUnit: 'documents' | 'passages';
  /** BM25's b. */
  readonly lengthPenalty: { readonly row: number; readonly body: number };
}

export const PROSE_SCORING: Scoring = {
  fields: { title: 2.5, group: 0.5, summary: 1, outline: 0.6 },
  passageTitle: 0,
  idfUnit: 'documents',
  saturation: { row: 1.2, body: 4 },
  lengthPenalty: { row: 0.6, body: 0.6 },
};

/**
 * One term's score in each document and passage that contains it. A document's score is the sum of the BM25
 * scores of its fields and its body.
 */
export class TermScores {
  readonly documents: SparseScores;
  /** For each document in `documents`, the score of its best passage. */
  readonly bestPassages: SparseScores;
  readonly passages: SparseScores;
  /** The inverse document frequency. */
  readonly idf: number;
  readonly occurrences: number;
  readonly bytes: number;

  /** `postings` is keyed by segment id. */
  constructor(contents: IndexContents, postings: ReadonlyMap<number, Uint8Array>, scoring: Scoring) {
    // A posting takes at least two bytes.
    const maxPostingCount = [...postings.values()].reduce((sum, { length }) => sum + (length >>> 1), 0);
    const scorer = new Scorer(contents, scoring, maxPostingCount);
    for (const offsetSegment of contents.segments) {
      const bytes = postings.get(offsetSegment.segment.id);
      if (bytes) scorer.score(offsetSegment, new PostingReader(bytes));
    }
    const { documentCount, passageCount } = scorer;
    const documentIndexes = scorer.documentIndexes.subarray(0, documentCount);
    this.documents = new SparseScores(documentIndexes, scorer.documentScores);
    this.bestPassages = new SparseScores(documentIndexes, scorer.bestPassageScores);
    this.passages = new SparseScores(scorer.rows.subarray(0, passageCount), scorer.rowScores);
    this.occurrences = scorer.occurrences;
    this.bytes = documentIndexes.buffer.byteLength;
    this.idf =
      scoring.idfUnit === 'documents'
        ? computeIdf(documentCount, contents.documents.length)
        : computeIdf(passageCount, contents.passageCount);
  }
}

class Scorer {
  readonly documentIndexes: Int32Array;
  readonly documentScores: Float32Array;
  readonly bestPassageScores: Float32Array;
  readonly rows: Int32Array;
  readonly rowScores: Float32Array;
  documentCount = 0;
  passageCount = 0;
  occurrences = 0;
  private readonly fieldWeights: readonly number[];

  constructor(
    private readonly contents: IndexContents,
    private readonly scoring: Scoring,
    postings: number,
  ) {
    const documents = Math.min(postings, contents.documents.length);
    // Each off-heap allocation has a fixed cost, so the five arrays share one buffer.
    const buffer = new ArrayBuffer(4 * (3 * documents + 2 * postings));
    this.documentIndexes = new Int32Array(buffer, 0, documents);
    this.documentScores = new Float32Array(buffer, 4 * documents, documents);
    this.bestPassageScores = new Float32Array(buffer, 8 * documents, documents);
    this.rows = new Int32Array(buffer, 12 * documents, postings);
    this.rowScores = new Float32Array(buffer, 12 * documents + 4 * postings, postings);
    this.fieldWeights = FIELDS.map((field) => scoring.fields[field]);
  }

  score({ segment, firstRow, documentIndexes }: OffsetSegment, posting: PostingReader): void {
    const { averageFieldLengths, averagePassageLength, averageBodyLength } = this.contents;
    const { passageTitle, saturation, lengthPenalty } = this.scoring;
    const { rowEnds, rowLengths, bodyLengths } = segment;
    const { rows, rowScores, fieldWeights } = this;
    let hasMore = posting.next();
    for (
      let localIndex = 0, start = 0;
      hasMore && localIndex < rowEnds.length;
      start = rowEnds[localIndex++] ?? 0
    ) {
      const end = rowEnds[localIndex] ?? 0;
      if (posting.row >= end) continue;
      const documentIndex = documentIndexes[localIndex] ?? -1;
      let fieldScore = 0;
      let countInBody = 0;
      let bestScore = 0;
      for (; hasMore && posting.row < end; hasMore = posting.next()) {
        if (documentIndex < 0) continue;
        const { row, count, isInTitle } = posting;
        const field = row - start;
        const isField = field < FIELDS.length;
        const average = isField ? (averageFieldLengths[field] ?? 1) : averagePassageLength;
        const rowScore = computeBm25(
          count,
          (rowLengths[row] ?? 0) / average,
          saturation.row,
          lengthPenalty.row,
        );
        this.occurrences += count;
        if (isField) {
          fieldScore += (fieldWeights[field] ?? 0) * rowScore;
          continue;
        }
        const score = isInTitle ? rowScore + passageTitle : rowScore;
        countInBody += count;
        if (score > bestScore) bestScore = score;
        rows[this.passageCount] = firstRow + row;
        rowScores[this.passageCount++] = score;
      }
      if (documentIndex < 0) continue;
      const relativeLength = (bodyLengths[localIndex] ?? 0) / averageBodyLength;
      this.documentIndexes[this.documentCount] = documentIndex;
      this.bestPassageScores[this.documentCount] = bestScore;
      this.documentScores[this.documentCount++] =
        fieldScore + computeBm25(countInBody, relativeLength, saturation.body, lengthPenalty.body);
    }
  }
}

export function computeIdf(matchCount: number, totalCount: number): number {
  return Math.log(1 + (totalCount - matchCount + 0.5) / (matchCount + 0.5));
}

function computeBm25(count: number, relativeLength: number, saturation: number, penalty: number): number {
  return (count * (saturation + 1)) / (count + saturation * (1 - penalty + penalty * relativeLength));
}
