import { GroundworkError, type Input } from '@groundwork/contracts';
import {
  type DiscoveryRecord,
  type Idea,
  IDEA_WEIGHTS,
  type planPoc,
} from '@groundwork/discovery-enricher/contract';
import { toTextKey } from '../records/deduplicate';

type RankedIdea = DiscoveryRecord['ideas'][number];
type Decision = Pick<Input<typeof planPoc>, 'choice' | 'reason' | 'plan'>;

/** An added idea replaces a stored idea with the same title. Ties are broken by `businessValue`. */
export function rankIdeas(stored: readonly Idea[], added: readonly Idea[] = []): RankedIdea[] {
  return [...new Map([...stored, ...added].map((idea) => [toTextKey(idea.title), idea])).values()]
    .map((idea) => ({ ...idea, score: computeScore(idea) }))
    .sort((a, b) => b.score - a.score || b.businessValue - a.businessValue);
}

function computeScore({ feasibility, businessValue, humanValue }: Idea): number {
  const weighted =
    feasibility * IDEA_WEIGHTS.feasibility +
    businessValue * IDEA_WEIGHTS.businessValue +
    humanValue * IDEA_WEIGHTS.humanValue;
  return Math.round(weighted) / 100;
}

export function getChosenIdea({ id, ideas, choice }: DiscoveryRecord): RankedIdea {
  const idea = choice && findIdeaByTitle(ideas, choice.title);
  if (idea) return idea;
  throw new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: `No idea has been chosen in ${id}, so there is nothing to build.`,
    suggestion: `Choose one with plan_poc, or "groundwork discovery plan ${id}".`,
  });
}

function findIdeaByTitle(ideas: readonly RankedIdea[], title: string): RankedIdea | undefined {
  return ideas.find((idea) => toTextKey(idea.title) === toTextKey(title));
}

/** The previous choice is kept unless `choice` is given. A plan is discarded when another idea is chosen. */
export function applyDecision(
  record: DiscoveryRecord,
  { choice, reason, plan }: Decision,
): Pick<DiscoveryRecord, 'choice' | 'plan'> {
  const { ideas } = record;
  const titleOrRank = choice ?? record.choice?.title ?? ideas[0]?.title ?? '';
  const idea =
    findIdeaByTitle(ideas, titleOrRank) ??
    (/^\d+$/.test(titleOrRank) ? ideas[Number(titleOrRank) - 1] : undefined);
  if (!idea) {
    throw new GroundworkError({
      code: 'VALIDATION_ERROR',
      message: `choice: no idea has the title or rank "${titleOrRank.slice(0, 200)}".`,
      suggestion: `Use one of: ${ideas
        .map(({ title }) => title)
        .join('; ')
        .slice(0, 1000)}. Nothing was changed.`,
    });
  }
  const previous = record.choice && findIdeaByTitle([idea], record.choice.title) ? record : undefined;
  const defaultReason = choice === undefined ? 'It had the highest score.' : 'No reason was given.';
  return {
    choice: { title: idea.title, reason: [reason, previous?.choice?.reason].find(Boolean) ?? defaultReason },
    plan: plan ?? previous?.plan,
  };
}
