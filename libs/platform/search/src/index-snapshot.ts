import type { Corpus } from './corpus';
import { IndexContents } from './index-contents';
import type { IndexTables } from './index-tables';
import type { Segment } from './segment';
import { type Scoring, TermScores } from './term-scores';
import type { Vocabulary } from './vocabulary';

/** The size of a term's scores grows with the index, so the cache capacity does too. */
const CACHE_BYTES = { min: 16_000_000, perRow: 32 };
/** The fixed cost of a cache entry, even for a term with no postings. */
const BYTES_PER_TERM = 1000;

/** One revision of an index, restricted to the documents of one corpus. */
export class IndexSnapshot {
  readonly contents: IndexContents;
  /** An LRU cache, most recent last. Common terms are the slowest to score and the most often repeated. */
  private readonly cache = new Map<string, TermScores>();
  private cachedBytes = 0;

  constructor(
    private readonly tables: IndexTables,
    readonly segments: readonly Segment[],
    readonly corpus: Corpus,
    private readonly scoring: Scoring,
  ) {
    this.contents = new IndexContents(segments, corpus);
  }

  get vocabulary(): Vocabulary {
    return this.tables.getVocabulary();
  }

  getScores(term: string): TermScores {
    const cached = this.cache.get(term);
    const scores = cached ?? new TermScores(this.contents, this.tables.readPostings(term), this.scoring);
    this.cache.delete(term);
    if (!cached) this.reserveCacheBytes(BYTES_PER_TERM + scores.bytes);
    this.cache.set(term, scores);
    return scores;
  }

  private reserveCacheBytes(bytes: number): void {
    const capacity = Math.max(CACHE_BYTES.min, CACHE_BYTES.perRow * this.contents.rowCount);
    this.cachedBytes += bytes;
    for (const [term, scores] of this.cache) {
      if (this.cachedBytes <= capacity) return;
      this.cache.delete(term);
      this.cachedBytes -= BYTES_PER_TERM + scores.bytes;
    }
  }
}
