import type { Evidence, SourceName } from '@groundwork/context-enricher/contract';
import type { Intent } from './intent';
import type { SourceResult } from './source';

export type SourceResults = Partial<Record<SourceName, SourceResult>>;

/** This many results of the leading source come first, in that source's order. */
const LEADING_RESULT_COUNTS: Readonly<Record<SourceName, number>> = {
  files: 5,
  graph: 2,
  environment: 3,
  web: 0,
};
/** A source with a lower confidence barely matches, so its results only fill the remaining positions. */
const MIN_RELEVANT_CONFIDENCE = 0.35;
const HIGH_CONFIDENCE = 0.6;
const MAX_FROM_WEB = 3;

/**
 * Scores are not comparable between sources, so they are never merged. One source leads, and the rest are
 * interleaved.
 */
export function orderEvidence(results: SourceResults, intent: Intent, limit: number): Evidence[] {
  const { web, ...local } = results;
  const leader = selectLeadingSource(local, intent);
  const leading = results[leader]?.evidence ?? [];
  const others = Object.entries(local)
    .filter(([name]) => name !== leader)
    .map(([, result]) => result)
    .sort((a, b) => b.confidence - a.confidence);
  const relevant = others.filter(({ confidence }) => confidence >= MIN_RELEVANT_CONFIDENCE);
  const ordered = removeDuplicates([
    ...leading.slice(0, LEADING_RESULT_COUNTS[leader]),
    ...interleave([
      ...relevant.map(({ evidence }) => evidence),
      leading.slice(LEADING_RESULT_COUNTS[leader]),
    ]),
    ...others.flatMap(({ evidence }) => evidence),
  ]);
  const fromWeb =
    web?.evidence.slice(0, Math.max(limit - ordered.length, Math.min(MAX_FROM_WEB, limit - 1))) ?? [];
  return [...addSuccessors(ordered, local.graph).slice(0, limit - fromWeb.length), ...fromWeb];
}

function selectLeadingSource({ files, graph, environment }: SourceResults, intent: Intent): SourceName {
  const [filesConfidence = 0, graphConfidence = 0, environmentConfidence = 0] = [
    files,
    graph,
    environment,
  ].map((result) => result?.confidence);
  const filesCiteDecision = graph?.evidence.some(({ path }) => path === files?.evidence[0]?.path);
  if (intent === 'why' && (graphConfidence >= MIN_RELEVANT_CONFIDENCE || filesCiteDecision)) return 'graph';
  // The environment answers only relevant questions, whereas some file contains the words of almost any
  // question.
  const minLeadingConfidence =
    intent === 'open' ? Math.min(HIGH_CONFIDENCE, filesConfidence) : filesConfidence;
  if (environmentConfidence >= minLeadingConfidence && environmentConfidence > graphConfidence)
    return 'environment';
  return intent !== 'where' && graphConfidence >= MIN_RELEVANT_CONFIDENCE && graphConfidence > filesConfidence
    ? 'graph'
    : 'files';
}

/** Adds the status note to each cited record, from any source, and inserts its successors before it. */
function addSuccessors(evidence: readonly Evidence[], graph: SourceResult | undefined): Evidence[] {
  return removeDuplicates(
    evidence.flatMap((item) => {
      const status = item.path === undefined ? undefined : graph?.getDecisionStatus?.(item.path);
      return status ? [...status.successors, { ...item, note: status.note }] : [item];
    }),
  );
}

function interleave(lists: readonly (readonly Evidence[])[]): Evidence[] {
  const rounds = Math.max(...lists.map(({ length }) => length));
  return Array.from({ length: rounds }, (_, round) => lists.flatMap((list) => list[round] ?? [])).flat();
}

/** A decision record is cited once, although both the graph and the files return it. */
function removeDuplicates(evidence: readonly Evidence[]): Evidence[] {
  const unique: Evidence[] = [];
  for (const item of evidence) {
    const isDuplicate = (other: Evidence): boolean =>
      other === item ||
      (item.path !== undefined && other.path === item.path && [other.source, item.source].includes('graph'));
    if (!unique.some(isDuplicate)) unique.push(item);
  }
  return unique;
}
