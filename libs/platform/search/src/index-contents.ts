import type { Corpus, Passage } from './corpus';
import { FIELDS, type Segment, type SegmentDocument } from './segment';

export interface OffsetSegment {
  readonly segment: Segment;
  /** The global index of the segment's first row. Scores are stored in flat arrays. */
  readonly firstRow: number;
  /** The global index of each document in the segment, or -1 for an outdated document. */
  readonly documentIndexes: Int32Array;
  /** The number of rows that belong to current documents. */
  readonly liveRowCount: number;
}

/** The documents of the segments that are current in a corpus. Ranking needs nothing else in memory. */
export class IndexContents {
  readonly segments: OffsetSegment[] = [];
  readonly documents: SegmentDocument[] = [];
  /** For each document, the global index of its first row. */
  readonly firstRows: number[] = [];
  /** The corpus keys whose current version is in no segment. */
  readonly missingKeys: readonly string[];
  readonly rowCount: number = 0;
  readonly passageCount: number;
  readonly textDocumentCount: number;
  readonly averageFieldLengths: readonly number[];
  readonly averageBodyLength: number;
  readonly averagePassageLength: number;

  constructor(segments: readonly Segment[], { versions }: Corpus) {
    const foundKeys = new Set<string>();
    for (const segment of segments) {
      const documentIndexes = new Int32Array(segment.documents.length).fill(-1);
      let liveRowCount = 0;
      for (const [localIndex, document] of segment.documents.entries()) {
        const { key, version, firstRow, rowCount } = document;
        if (versions.get(key) !== version || foundKeys.size === foundKeys.add(key).size) continue;
        documentIndexes[localIndex] = this.documents.push(document) - 1;
        this.firstRows.push(this.rowCount + firstRow);
        liveRowCount += rowCount;
      }
      this.segments.push({ segment, firstRow: this.rowCount, documentIndexes, liveRowCount });
      this.rowCount += segment.rowCount;
    }
    this.missingKeys =
      foundKeys.size === versions.size ? [] : [...versions.keys()].filter((key) => !foundKeys.has(key));

    const { documents } = this;
    this.averageFieldLengths = FIELDS.map((_, row) =>
      averageLengths(documents.map(({ segment, firstRow }) => segment.getRowLength(firstRow + row))),
    );
    const bodyLengths = documents.map(({ bodyLength }) => bodyLength);
    this.averageBodyLength = averageLengths(bodyLengths);
    this.passageCount = sumLengths(documents.map(({ rowCount }) => rowCount - FIELDS.length));
    this.averagePassageLength = sumLengths(bodyLengths) / this.passageCount || 1;
    this.textDocumentCount = bodyLengths.filter(Boolean).length;
  }

  /** `row` is a global row index, or -1 for no passage. */
  getPassage(documentIndex: number, row: number): Passage | undefined {
    const document = this.documents[documentIndex];
    if (row < 0 || !document) return undefined;
    return document.segment.getPassage(document.firstRow + row - (this.firstRows[documentIndex] ?? 0));
  }
}

function sumLengths(lengths: readonly number[]): number {
  return lengths.reduce((total, length) => total + length, 0);
}

/** Ignores zero lengths. Otherwise the few documents with a summary would all be far above the average. */
function averageLengths(lengths: readonly number[]): number {
  return sumLengths(lengths) / lengths.filter(Boolean).length || 1;
}
