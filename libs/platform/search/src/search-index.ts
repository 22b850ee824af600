import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { Database, isCorrupt, isFileSystemError } from '@groundwork/sqlite';
import type { Corpus } from './corpus';
import { IndexSnapshot } from './index-snapshot';
import { INDEX_FORMAT, IndexTables } from './index-tables';
import { addMissingDocuments, findSegmentsToCompact } from './index-update';
import { type Lexicon, Query, type QueryTerm } from './query';
import { type Hit, rankDocuments } from './ranking';
import type { IndexedDocument } from './segment';
import { DAY_MS, pruneSiblingIndexes } from './stale-indexes';
import { PROSE_SCORING, type Scoring } from './term-scores';

export interface Ranking {
  /** Every document that contains any word of the query, highest score first. */
  readonly hits: readonly Hit[];
  /** The terms that were searched for, including corrections. */
  readonly terms: readonly QueryTerm[];
  /** The query words that no document contains in any form. */
  readonly unknownWords: readonly string[];
  /** Maps each unknown word to its most likely correction, if it has one. */
  readonly corrections: ReadonlyMap<string, string>;
  /** Every indexed document. The array is the same object until the index changes. */
  readonly documents: readonly IndexedDocument[];
}

interface IndexOptions {
  readonly scoring?: Scoring;
  readonly lexicon?: Lexicon;
  /** The indexed directory. The index is removed once that directory no longer exists. */
  readonly sourceDirectory?: string;
}

/** A cached inverted index of a corpus. Indexing is synchronous, so run a large index on a worker thread. */
export class SearchIndex {
  private file: string | undefined;
  private tables?: IndexTables;
  private snapshot?: IndexSnapshot;
  private prunedAt = 0;
  private queue: Promise<unknown> = Promise.resolve();

  /**
   * `location` is a path without an extension, which processes may share. Without it, the index is in memory.
   */
  constructor(
    location?: string,
    private readonly options: IndexOptions = {},
  ) {
    this.file = location === undefined ? undefined : `${location}.v${INDEX_FORMAT}.sqlite`;
  }

  search(corpus: Corpus, query: string): Promise<Ranking> {
    return this.withSnapshot(corpus, (snapshot) => {
      const { groups, unknownWords, corrections } = new Query(query, snapshot, this.options.lexicon);
      const { contents } = snapshot;
      const hits = rankDocuments(contents, groups);
      return { hits, terms: groups.flat(), unknownWords, corrections, documents: contents.documents };
    });
  }

  /**
   * Updates the index to match `corpus`, then calls `read` for custom ranking. A corrupt file is deleted and
   * rebuilt, and on a full or read-only disk the index moves to memory. The snapshot is valid only until
   * `read` returns.
   */
  withSnapshot<Result>(corpus: Corpus, read: (snapshot: IndexSnapshot) => Result): Promise<Result> {
    return this.runExclusive(async () => {
      try {
        return await this.updateOrRebuild(corpus, read);
      } catch (error) {
        if (this.file === undefined || !isFileSystemError(error)) throw error;
        this.release();
        this.file = undefined;
        return this.updateAndRead(corpus, read);
      }
    });
  }

  close(): Promise<void> {
    return this.runExclusive(() => this.release());
  }

  discard(): Promise<void> {
    return this.runExclusive(() => this.deleteFile());
  }

  private async updateOrRebuild<Result>(
    corpus: Corpus,
    read: (snapshot: IndexSnapshot) => Result,
  ): Promise<Result> {
    try {
      return await this.updateAndRead(corpus, read);
    } catch (error) {
      // SQLite does not check a row's content: corrupt JSON or postings fail when they are decoded.
      const isDecodeError = Error.isError(error) && ['SyntaxError', 'RangeError'].includes(error.name);
      if (this.file === undefined || !(isCorrupt(error) || isDecodeError)) throw error;
      this.deleteFile();
      return this.updateAndRead(corpus, read);
    }
  }

  private async updateAndRead<Result>(
    corpus: Corpus,
    read: (snapshot: IndexSnapshot) => Result,
  ): Promise<Result> {
    if (this.file !== undefined && !this.tables)
      mkdirSync(path.dirname(this.file), { recursive: true, mode: 0o700 });
    this.pruneDaily();
    const tables = (this.tables ??= await IndexTables.open(this.file));
    const getCurrentSnapshot = (): IndexSnapshot => this.getSnapshot(tables, corpus);
    // Compact only once: two processes with different corpora could otherwise remove each other's segments
    // forever.
    const obsoleteSegments = findSegmentsToCompact(tables.read(getCurrentSnapshot).contents);
    if (obsoleteSegments.length > 0)
      await tables.write(() => obsoleteSegments.forEach((segment) => tables.remove(segment)));

    for (;;) {
      const outcome = tables.read(() => {
        const snapshot = getCurrentSnapshot();
        return snapshot.contents.missingKeys.length > 0 ? snapshot : { result: read(snapshot) };
      });
      if ('result' in outcome) return outcome.result;
      await addMissingDocuments(tables, outcome.contents, corpus);
    }
  }

  private pruneDaily(): void {
    if (this.file === undefined || Date.now() - this.prunedAt < DAY_MS) return;
    this.prunedAt = Date.now();
    pruneSiblingIndexes(this.file, this.options.sourceDirectory);
  }

  private getSnapshot(tables: IndexTables, corpus: Corpus): IndexSnapshot {
    const segments = tables.getSegments();
    if (this.snapshot?.segments !== segments || this.snapshot.corpus !== corpus) {
      this.snapshot = new IndexSnapshot(tables, segments, corpus, this.options.scoring ?? PROSE_SCORING);
    }
    return this.snapshot;
  }

  private runExclusive<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => undefined);
    return result;
  }

  private deleteFile(): void {
    this.release();
    if (this.file !== undefined) Database.delete(this.file);
  }

  private release(): void {
    this.tables?.close();
    this.tables = undefined;
    this.snapshot = undefined;
  }
}
