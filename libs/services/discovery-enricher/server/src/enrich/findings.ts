import type { ErrorPayload } from '@groundwork/contracts';
import {
  type DiscoveryRecord,
  DiscoverySource,
  type SkippedSource,
} from '@groundwork/discovery-enricher/contract';

type Enrichment = DiscoveryRecord['enrichment'];

/**
 * Merges `findings` into the record. A topic that was not queried, or that failed, keeps its previous
 * findings.
 */
export function mergeFindings<Source extends DiscoverySource>(
  record: DiscoveryRecord,
  source: Source,
  findings: NonNullable<Enrichment[Source]>,
): Partial<DiscoveryRecord> {
  if (Object.keys(findings).length === 0) return {};
  const enrichment: Enrichment = {
    ...record.enrichment,
    [source]: { ...record.enrichment[source], ...findings },
  };
  return {
    enrichment,
    sourcesUsed: DiscoverySource.options.filter((option) => enrichment[option]),
    enrichedAt: new Date().toISOString(),
  };
}

export function replaceSkipped(
  record: DiscoveryRecord,
  source: DiscoverySource,
  skipped: readonly SkippedSource[],
): Pick<DiscoveryRecord, 'skipped'> {
  return { skipped: [...record.skipped.filter((entry) => entry.source !== source), ...skipped] };
}

export function removeWorkIqFindings(record: DiscoveryRecord): Partial<DiscoveryRecord> {
  const { web } = record.enrichment;
  return {
    consent: undefined,
    enrichment: { web },
    sourcesUsed: web ? ['web'] : [],
    enrichedAt: web && record.enrichedAt,
    ...replaceSkipped(record, 'workiq', []),
  };
}

export function toSkippedSource(
  source: DiscoverySource,
  { code, message, suggestion }: ErrorPayload,
  topic?: SkippedSource['topic'],
): SkippedSource {
  return { source, topic, code, message, suggestion };
}

/** If all `topicCount` topics failed with the same message, returns one entry for the whole source. */
export function deduplicateSkipped(
  skipped: readonly SkippedSource[],
  topicCount: number,
): readonly SkippedSource[] {
  const [first] = skipped;
  const hasSingleReason =
    skipped.length === topicCount && skipped.every(({ message }) => message === first?.message);
  return first && hasSingleReason ? [{ ...first, topic: undefined }] : skipped;
}
