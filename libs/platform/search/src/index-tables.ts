import { Database } from '@groundwork/sqlite';
import { BUCKET_COUNT, findPostings, hashTerm } from './postings';
import { Segment, type StoredDocument } from './segment';
import type { SegmentDraft } from './segment-draft';
import { Vocabulary } from './vocabulary';

/** Increment this when the tables or the term extraction change. It is part of the file name. */
export const INDEX_FORMAT = 5;

// FTS5 returns a term's occurrences one by one, which for a common term in a large project exceeds the time
// budget of a search. SQLite therefore only stores blobs and serialises writes between processes.
const SCHEMA = `
  PRAGMA synchronous = NORMAL;
  PRAGMA mmap_size = 1000000000;
  CREATE TABLE IF NOT EXISTS segments (id INTEGER PRIMARY KEY AUTOINCREMENT, documents TEXT, rows BLOB);
  CREATE TABLE IF NOT EXISTS words (segment INTEGER PRIMARY KEY, words TEXT);
  CREATE TABLE IF NOT EXISTS buckets (id INTEGER PRIMARY KEY, postings BLOB);`;

/** Holds every SQL statement of an index. */
export class IndexTables {
  private loadedSegments: readonly Segment[] = [];
  /** May still contain words of removed documents. */
  private readonly words = new Vocabulary();
  private lastVocabularySegmentId = 0;

  private constructor(private readonly database: Database) {}

  static async open(file: string | undefined): Promise<IndexTables> {
    return new IndexTables(await Database.open(file, SCHEMA));
  }

  /** Returns the segments, oldest first. Returns the same array until any process writes to the index. */
  getSegments(): readonly Segment[] {
    const list = this.database.rows<[string]>('SELECT json_group_array(id) FROM segments')[0]?.[0];
    const ids = JSON.parse(list ?? '[]') as number[];
    const { loadedSegments } = this;
    if (ids.length === loadedSegments.length && ids.every((id, index) => loadedSegments[index]?.id === id))
      return loadedSegments;
    const segmentsById = new Map(loadedSegments.map((segment) => [segment.id, segment]));
    return (this.loadedSegments = ids.flatMap((id) => segmentsById.get(id) ?? this.load(id)));
  }

  getVocabulary(): Vocabulary {
    for (const { id } of this.loadedSegments.filter((segment) => segment.id > this.lastVocabularySegmentId)) {
      const words = this.database.rows<[string]>('SELECT words FROM words WHERE segment = ?', id)[0]?.[0];
      this.words.add(words ?? '');
      this.lastVocabularySegmentId = id;
    }
    return this.words;
  }

  /** Returns the postings of `term` by segment id, for the segments that contain it. */
  readPostings(term: string): Map<number, Uint8Array> {
    const { bucket, fingerprint } = hashTerm(term);
    const fingerprintBytes = Buffer.alloc(4);
    fingerprintBytes.writeInt32LE(fingerprint);
    // Most segments lack most terms, and returning a blob from SQLite costs more than scanning or
    // concatenating it.
    const [list = '[]', blobs] =
      this.database.rows<[string, Uint8Array | null]>(
        `SELECT json_group_array(json_array(segments.id, length(postings))), CAST(group_concat(postings, '') AS BLOB)
         FROM segments CROSS JOIN buckets ON buckets.id = segments.id * ${BUCKET_COUNT} + ?
         WHERE instr(postings, ?)`,
        bucket,
        fingerprintBytes,
      )[0] ?? [];
    const postingsBySegment = new Map<number, Uint8Array>();
    if (!blobs) return postingsBySegment;
    const view = new DataView(blobs.buffer, blobs.byteOffset, blobs.length);
    let start = 0;
    for (const [id, length] of JSON.parse(list) as [number, number][]) {
      const postings = findPostings(view, start, (start += length), fingerprint);
      if (postings) postingsBySegment.set(id, postings);
    }
    return postingsBySegment;
  }

  add({ documents, rows, words, postings }: SegmentDraft): void {
    const { database } = this;
    const id = database.run(
      'INSERT INTO segments (documents, rows) VALUES (?, ?)',
      JSON.stringify(documents),
      Buffer.from(Uint32Array.from(rows).buffer),
    );
    database.run('INSERT INTO words VALUES (?, ?)', id, Vocabulary.pack(words));
    for (const [bucket, blob] of postings.encodeBlobs()) {
      database.run('INSERT INTO buckets VALUES (?, ?)', id * BUCKET_COUNT + bucket, blob);
    }
  }

  remove({ id }: Segment): void {
    this.database.run('DELETE FROM segments WHERE id = ?', id);
    this.database.run('DELETE FROM words WHERE segment = ?', id);
    this.database.run(
      'DELETE FROM buckets WHERE id >= ? AND id < ?',
      id * BUCKET_COUNT,
      (id + 1) * BUCKET_COUNT,
    );
  }

  read<Result>(work: () => Result): Result {
    return this.database.read(work);
  }

  /** Runs `work` in a write transaction, which `add` and `remove` require. */
  write(work: () => void): Promise<void> {
    return this.database.write(work);
  }

  close(): void {
    this.database.close();
  }

  private load(id: number): Segment[] {
    return this.database
      .rows<[string, Uint8Array]>('SELECT documents, rows FROM segments WHERE id = ?', id)
      .map(([documents, rows]) => {
        // The copy is aligned to four bytes, which the blob may not be.
        const numbers = new Uint32Array(new Uint8Array(rows).buffer);
        return new Segment(id, JSON.parse(documents) as StoredDocument[], numbers);
      });
  }
}
