import { GroundworkError, type Input } from '@groundwork/contracts';
import type { DiscoveryRecord, updateDiscovery } from '@groundwork/discovery-enricher/contract';
import { deduplicateByKey, toTextKey } from './deduplicate';

type Edit = Omit<Input<typeof updateDiscovery>, 'id' | 'withdrawConsent'>;

/**
 * Adds and removes list items instead of replacing lists, so that concurrent writers keep each other's items.
 */
export function editProblem(record: DiscoveryRecord, edit: Edit): Partial<DiscoveryRecord> {
  const { remove = [] } = edit;
  const { challenges, constraints, successMeasures, ideas, choice } = record;
  const existingKeys = new Set(
    [...challenges, ...constraints, ...successMeasures, ...ideas.map(({ title }) => title)].map(toTextKey),
  );
  const unknownItem = remove.find((item) => !existingKeys.has(toTextKey(item)));
  if (unknownItem !== undefined) {
    throw new GroundworkError({
      code: 'VALIDATION_ERROR',
      message: `remove: no list item or idea is "${unknownItem.slice(0, 200)}".`,
      suggestion: 'Pass the full text of the item, as get_discovery returns it. Nothing was changed.',
    });
  }
  const removedKeys = new Set(remove.map(toTextKey));
  const isRetained = (item: string): boolean => !removedKeys.has(toTextKey(item));
  return {
    company: edit.company ?? record.company,
    description: edit.description ?? record.description,
    industry: edit.industry === '' ? undefined : (edit.industry ?? record.industry),
    challenges: mergeItems(challenges.filter(isRetained), edit.challenges),
    constraints: mergeItems(constraints.filter(isRetained), edit.constraints),
    successMeasures: mergeItems(successMeasures.filter(isRetained), edit.successMeasures),
    ideas: ideas.filter(({ title }) => isRetained(title)),
    ...(choice && !isRetained(choice.title) && { choice: undefined, plan: undefined }),
  };
}

function mergeItems(items: readonly string[], added: readonly string[] = []): string[] {
  return deduplicateByKey([...items, ...added].filter(Boolean), toTextKey);
}
