import type { SourceName, SourceReport } from '@groundwork/context-enricher/contract';

type SourceConfidence = Pick<SourceReport, 'name' | 'confidence'>;

const WEIGHTS: Readonly<Record<SourceName, number>> = { files: 0.4, graph: 0.3, environment: 0.2, web: 0.1 };

/**
 * A local source agrees only if it would have answered alone. Sources often read the same text, so two
 * partial matches of an off-topic question are not independent evidence.
 */
const MIN_AGREEING_CONFIDENCE = 0.6;

/**
 * Starts from the best local confidence. Each other agreeing source closes a weighted share of the gap to 1.
 */
export function combineConfidences(confidences: readonly SourceConfidence[], threshold: number): number {
  const [best, ...others] = confidences
    .filter(({ name }) => name !== 'web')
    .sort((a, b) => b.confidence - a.confidence);
  const local = others
    .filter(({ confidence }) => confidence >= MIN_AGREEING_CONFIDENCE)
    .reduce(raiseConfidence, best?.confidence ?? 0);
  const withWeb = confidences.filter(({ name }) => name === 'web').reduce(raiseConfidence, local);
  const maxBelowThreshold = (Math.ceil(threshold * 100 - 1e-9) - 1) / 100;
  return local < threshold ? Math.max(local, Math.min(withWeb, maxBelowThreshold)) : withWeb;
}

function raiseConfidence(base: number, { name, confidence }: SourceConfidence): number {
  return Math.round((base + (1 - base) * WEIGHTS[name] * confidence) * 100) / 100;
}
