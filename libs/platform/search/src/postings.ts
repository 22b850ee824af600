import { HASH_SEED, HashTable, NumberList, updateFirstHash, updateSecondHash } from './flat-tables';

/**
 * A segment's terms are partitioned into this many blobs, so that a search reads few bytes and indexing
 * writes few rows. A blob is a sequence of entries: a term's fingerprint (4 bytes), the size of its postings
 * (4 bytes), and the postings. A posting is two varints: the delta from the previous row, and the encoded
 * term frequency.
 */
export const BUCKET_COUNT = 256;
const ENTRY_HEADER_BYTES = 8;

/** The encoded term frequency is twice the occurrence count, plus 1 if the term is in the passage's title. */
const OCCURRENCE = 2;
const IN_TITLE = 1;

/** Only the hash of a term is stored, so a secret in a file cannot be recovered from the postings. */
export function hashTerm(term: string): { bucket: number; fingerprint: number } {
  let first = HASH_SEED;
  let fingerprint = HASH_SEED;
  for (let offset = 0; offset < term.length; offset++) {
    first = updateFirstHash(first, term.charCodeAt(offset));
    fingerprint = updateSecondHash(fingerprint, term.charCodeAt(offset));
  }
  return { bucket: (first >>> 16) % BUCKET_COUNT, fingerprint };
}

/** Returns the postings of one term from the blob between the offsets `from` and `to`. */
export function findPostings(
  blobs: DataView,
  from: number,
  to: number,
  fingerprint: number,
): Uint8Array | undefined {
  for (let offset = from; offset < to;) {
    const start = offset + ENTRY_HEADER_BYTES;
    const length = blobs.getUint32(offset + 4, true);
    if (blobs.getInt32(offset, true) === fingerprint)
      return new Uint8Array(blobs.buffer, blobs.byteOffset + start, length);
    offset = start + length;
  }
  return undefined;
}

/** Iterates over postings in row order. */
export class PostingReader {
  row = 0;
  count = 0;
  isInTitle = false;
  private offset = 0;

  constructor(private readonly bytes: Uint8Array) {}

  next(): boolean {
    if (this.offset >= this.bytes.length) return false;
    this.row += this.readVarint();
    const frequency = this.readVarint();
    this.count = frequency >>> 1;
    this.isInTitle = (frequency & IN_TITLE) !== 0;
    return true;
  }

  private readVarint(): number {
    let byte = this.bytes[this.offset++] ?? 0;
    let value = byte & 0x7f;
    for (let shift = 7; byte & 0x80; shift += 7) {
      byte = this.bytes[this.offset++] ?? 0;
      value |= (byte & 0x7f) << shift;
    }
    return value;
  }
}

/** Field offsets in a term record and in a posting record. A link of 0 is null. */
const TERM = { fingerprint: 0, nextInBucket: 1, firstPosting: 2, lastPosting: 3, size: 4 } as const;
const POSTING = { row: 0, frequency: 1, next: 2, size: 3 } as const;
const MAX_POSTING_BYTES = 10;

/** Collects term occurrences, row by row. */
export class PostingWriter {
  private readonly ids = new HashTable();
  private readonly terms = new NumberList();
  private readonly postings = new NumberList();
  private readonly firstInBucket = new Int32Array(BUCKET_COUNT);
  private bytes = Buffer.alloc(0);

  constructor() {
    this.clear();
  }

  clear(): void {
    this.ids.clear();
    this.firstInBucket.fill(0);
    for (const list of [this.terms, this.postings]) {
      list.clear();
      list.extend(1);
    }
  }

  getTermId(term: string): number {
    const { bucket, fingerprint } = hashTerm(term);
    const existingId = this.ids.get(bucket << 8, fingerprint);
    if (existingId !== 0) return existingId;
    const id = this.terms.extend(TERM.size);
    this.terms.items[id + TERM.fingerprint] = fingerprint;
    this.terms.items[id + TERM.nextInBucket] = this.firstInBucket[bucket] ?? 0;
    this.firstInBucket[bucket] = id;
    this.ids.add(bucket << 8, fingerprint, id);
    return id;
  }

  add(id: number, row: number, isInTitle: boolean): void {
    let offset = this.terms.items[id + TERM.lastPosting] ?? 0;
    if (offset === 0 || this.postings.items[offset + POSTING.row] !== row)
      offset = this.append(id, row, offset);
    const { items } = this.postings;
    const frequency = items[offset + POSTING.frequency] ?? 0;
    items[offset + POSTING.frequency] = isInTitle
      ? (frequency || OCCURRENCE) | IN_TITLE
      : frequency + OCCURRENCE;
  }

  /** Yields each non-empty bucket with its blob. A blob is valid only until the next iteration. */
  *encodeBlobs(): Generator<[number, Uint8Array]> {
    const { items } = this.terms;
    for (const [bucket, first] of this.firstInBucket.entries()) {
      let end = 0;
      for (let id = first; id !== 0; id = items[id + TERM.nextInBucket] ?? 0) end = this.encode(id, end);
      if (end > 0) yield [bucket, this.bytes.subarray(0, end)];
    }
  }

  private append(id: number, row: number, last: number): number {
    const offset = this.postings.extend(POSTING.size);
    this.postings.items[offset + POSTING.row] = row;
    if (last === 0) this.terms.items[id + TERM.firstPosting] = offset;
    else this.postings.items[last + POSTING.next] = offset;
    return (this.terms.items[id + TERM.lastPosting] = offset);
  }

  /** Writes a term's entry at `start`, and returns its end offset. */
  private encode(id: number, start: number): number {
    const { items } = this.postings;
    let end = start + ENTRY_HEADER_BYTES;
    let previous = 0;
    for (
      let offset = this.terms.items[id + TERM.firstPosting] ?? 0;
      offset !== 0;
      offset = items[offset + POSTING.next] ?? 0
    ) {
      if (end + MAX_POSTING_BYTES > this.bytes.length)
        this.bytes = Buffer.concat([this.bytes], 2 * end + MAX_POSTING_BYTES);
      const row = items[offset + POSTING.row] ?? 0;
      end = writeVarint(this.bytes, end, row - previous);
      end = writeVarint(this.bytes, end, items[offset + POSTING.frequency] ?? 0);
      previous = row;
    }
    this.bytes.writeInt32LE(this.terms.items[id + TERM.fingerprint] ?? 0, start);
    this.bytes.writeUInt32LE(end - start - ENTRY_HEADER_BYTES, start + 4);
    return end;
  }
}

function writeVarint(bytes: Uint8Array, start: number, value: number): number {
  let offset = start;
  let rest = value;
  for (; rest >= 0x80; rest >>>= 7) bytes[offset++] = rest | 0x80;
  bytes[offset] = rest;
  return offset + 1;
}
