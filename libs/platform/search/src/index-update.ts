import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { Corpus } from './corpus';
import type { IndexContents } from './index-contents';
import type { IndexTables } from './index-tables';
import type { Segment } from './segment';
import { SEGMENT_CAPACITY, SegmentDraft } from './segment-draft';

/** Each edit adds a small segment, and each segment adds one read for every term of a query. */
const MAX_SMALL_SEGMENTS = 16;

/** Returns the segments to remove. Their current documents are then indexed again. */
export function findSegmentsToCompact({ segments }: IndexContents): Segment[] {
  const hasTooManySmall = segments.filter(({ segment }) => isSmall(segment)).length > MAX_SMALL_SEGMENTS;
  return segments
    .filter(({ segment, liveRowCount }) =>
      isSmall(segment) ? hasTooManySmall || liveRowCount === 0 : liveRowCount < segment.rowCount / 2,
    )
    .map(({ segment }) => segment);
}

function isSmall({ wordCount, documents }: Segment): boolean {
  return wordCount < SEGMENT_CAPACITY.words / 8 && documents.length < SEGMENT_CAPACITY.documents / 8;
}

/**
 * Indexes the missing documents. Each segment is saved when it is full, so concurrent processes share the
 * work.
 */
export async function addMissingDocuments(
  tables: IndexTables,
  contents: IndexContents,
  corpus: Corpus,
): Promise<void> {
  const pending = new Set(contents.missingKeys);
  const seen = new Set(contents.segments.map(({ segment }) => segment));
  const draft = new SegmentDraft();
  while (pending.size > 0) {
    corpus.onProgress?.(corpus.versions.size - pending.size, corpus.versions.size);
    await tables.write(() => {
      for (const segment of tables.getSegments().filter((candidate) => !seen.has(candidate))) {
        seen.add(segment);
        for (const { key, version } of segment.documents) {
          if (corpus.versions.get(key) === version) pending.delete(key);
        }
      }
      draft.clear();
      for (const key of pending) {
        draft.add(key, corpus.versions.get(key) ?? '', corpus.read(key));
        pending.delete(key);
        if (draft.isFull) break;
      }
      if (draft.documents.length > 0) tables.add(draft);
    });
    await yieldTurn();
  }
}
