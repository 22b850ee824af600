import type { Passage } from './corpus';

/** A document's first rows are its fields, in this order. Its passages follow. */
export const FIELDS = ['title', 'group', 'summary', 'outline'] as const;
export type Field = (typeof FIELDS)[number];

/** A row is stored as its word count, start line, end line and title line. */
const NUMBERS_PER_ROW = 4;
const MAX_ROW_LENGTH = 0xffff;

export type StoredDocument = [key: string, version: string, title: string, summary: string, rowCount: number];

export interface IndexedDocument {
  readonly key: string;
  readonly title: string;
  readonly summary: string;
}

export interface SegmentDocument extends IndexedDocument {
  readonly version: string;
  readonly segment: Segment;
  /** The row index within the segment. */
  readonly firstRow: number;
  readonly rowCount: number;
  readonly bodyLength: number;
}

/** Returns the passage of the document that contains `line`. */
export function findPassageAtLine(
  { segment, firstRow, rowCount }: SegmentDocument,
  line: number,
): Passage | undefined {
  for (let row = firstRow + FIELDS.length; row < firstRow + rowCount; row++) {
    const passage = segment.getPassage(row);
    if (line <= passage.endLine) return passage;
  }
  return undefined;
}

/** An immutable batch of indexed documents. A document in it is used only while its version is current. */
export class Segment {
  readonly documents: readonly SegmentDocument[];
  readonly rowCount: number;
  readonly wordCount: number;
  /** Scoring reads these for every posting, and contiguous arrays make that faster. */
  readonly rowLengths: Uint16Array;
  readonly rowEnds: Int32Array;
  readonly bodyLengths: Int32Array;

  constructor(
    readonly id: number,
    stored: readonly StoredDocument[],
    private readonly rows: Uint32Array,
  ) {
    const rowLengths = (this.rowLengths = new Uint16Array(rows.length / NUMBERS_PER_ROW));
    for (let row = 0; row < rowLengths.length; row++)
      rowLengths[row] = Math.min(MAX_ROW_LENGTH, rows[row * NUMBERS_PER_ROW] ?? 0);
    this.rowEnds = new Int32Array(stored.length);
    this.bodyLengths = new Int32Array(stored.length);
    let nextRow = 0;
    this.documents = stored.map(([key, version, title, summary, rowCount], offset) => {
      const firstRow = nextRow;
      nextRow += rowCount;
      let bodyLength = 0;
      for (let row = firstRow + FIELDS.length; row < nextRow; row++) bodyLength += this.getRowLength(row);
      this.rowEnds[offset] = nextRow;
      this.bodyLengths[offset] = bodyLength;
      return { key, version, title, summary, segment: this, firstRow, rowCount, bodyLength };
    });
    this.rowCount = nextRow;
    this.wordCount = this.documents.reduce((sum, { bodyLength }) => sum + bodyLength, 0);
  }

  getRowLength(row: number): number {
    return this.rowLengths[row] ?? 0;
  }

  getPassage(row: number): Passage {
    const offset = row * NUMBERS_PER_ROW;
    const [startLine = 1, endLine = 1, titleLine = 0] = this.rows.subarray(
      offset + 1,
      offset + NUMBERS_PER_ROW,
    );
    return titleLine === 0 ? { startLine, endLine } : { startLine, endLine, titleLine };
  }
}
