import { type Idea, IDEA_WEIGHTS } from '@groundwork/discovery-enricher/contract';

const CHART_LABELS = [
  'x-axis Hard to build --> Easy to build',
  'y-axis Low value --> High value',
  'quadrant-1 Do first',
  'quadrant-2 Big bets',
  'quadrant-3 Leave',
  'quadrant-4 Small wins',
];

/**
 * Formats a Mermaid quadrant chart. Points are labelled by rank, because titles would overlap and could be parsed
 * as syntax.
 */
export function formatIdeaChart(rankedIdeas: readonly Idea[]): string {
  const ranksByPoint = new Map<string, number[]>();
  for (const [index, idea] of rankedIdeas.entries()) {
    const point = `[${formatCoordinate(idea.feasibility)}, ${formatCoordinate(getWeightedValue(idea))}]`;
    ranksByPoint.set(point, [...(ranksByPoint.get(point) ?? []), index + 1]);
  }
  const points = [...ranksByPoint].map(([point, ranks]) => `"Idea ${ranks.join(', ')}": ${point}`);
  return ['quadrantChart', ...CHART_LABELS, ...points].join('\n  ');
}

function getWeightedValue({ businessValue, humanValue }: Idea): number {
  const { businessValue: business, humanValue: human } = IDEA_WEIGHTS;
  return (businessValue * business + humanValue * human) / (business + human);
}

/** Maps `score` to 0.1–0.9, because a label at the edge would be clipped or overlap a quadrant's label. */
function formatCoordinate(score: number): string {
  return (0.1 + ((score - 1) / 9) * 0.8).toFixed(2);
}
