import type { enrichContext } from '@groundwork/context-enricher/contract';
import type { Output } from '@groundwork/contracts';
import { truncateText } from '@groundwork/text';

export type Enrichment = Output<typeof enrichContext>;

/** A shorter text is useless, so whole entries are dropped instead. */
const MIN_TEXT_LENGTH = 200;

/** Truncates the longest texts first, so that one library's docs cannot use the whole budget. */
export function truncateToBudget(enrichment: Enrichment, maxBytes: number): Enrichment {
  const fits = (candidate: Enrichment): boolean => Buffer.byteLength(JSON.stringify(candidate)) <= maxBytes;
  if (fits(enrichment)) return enrichment;
  const maxListLength = Math.max(
    ...[enrichment.libraries, enrichment.guidance, enrichment.errors, enrichment.skipped].map(
      ({ length }) => length,
    ),
  );
  const entryCount = findLargest(0, maxListLength, (count) =>
    fits(truncateEnrichment(enrichment, count, MIN_TEXT_LENGTH)),
  );
  return truncateEnrichment(
    enrichment,
    entryCount,
    findLargest(MIN_TEXT_LENGTH, maxBytes, (length) =>
      fits(truncateEnrichment(enrichment, entryCount, length)),
    ),
  );
}

function truncateEnrichment(
  { libraries, guidance, errors, skipped }: Enrichment,
  entryCount: number,
  length: number,
): Enrichment {
  return {
    libraries: libraries
      .slice(0, entryCount)
      .map((library) => ({ ...library, docs: library.docs && truncateText(library.docs, length) })),
    guidance: guidance
      .slice(0, entryCount)
      .map((entry) => ({ ...entry, text: truncateText(entry.text, length) })),
    errors: errors.slice(0, entryCount).map(({ query, results, answer }) => ({
      query,
      results: results
        .slice(0, Math.floor(length / MIN_TEXT_LENGTH))
        .map((page) => ({ ...page, snippet: truncateText(page.snippet, length) })),
      answer: answer && truncateText(answer, length),
    })),
    // The first reason for each `part` is always kept.
    skipped: skipped
      .filter(
        ({ part }, index) =>
          index < entryCount || skipped.findIndex((other) => other.part === part) === index,
      )
      .map((entry) => ({ ...entry, message: truncateText(entry.message, length) })),
    truncated: true,
  };
}

function findLargest(low: number, high: number, predicate: (value: number) => boolean): number {
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (predicate(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}
