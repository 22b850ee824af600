import { GroundworkError, type Input } from '@groundwork/contracts';
import { getPocBrief, recordProject } from '@groundwork/discovery-enricher/contract';
import type { Repository } from '@groundwork/git';
import type { CallContext } from '@groundwork/host';
import type { runPoc } from '@groundwork/poc-runner/contract';
import { maskSecrets } from '@groundwork/secrets';
import { formatPlanMarkdown } from './format-plan';
import type { ProjectRecord } from './projects/project-record';

/**
 * Returns a discovery's chosen idea, constraints and plan as Markdown. No other field of a discovery reaches
 * a PoC.
 */
export async function fetchDiscoveryPlan(id: string, { call }: CallContext): Promise<string> {
  return maskSecrets(formatPlanMarkdown(await call(getPocBrief, { id })));
}

export async function withDiscoveryPlan(
  request: Input<typeof runPoc>,
  context: CallContext,
): Promise<Input<typeof runPoc>> {
  const { discovery, plan } = request;
  if (discovery === undefined) return request;
  if (plan === undefined) return { ...request, plan: await fetchDiscoveryPlan(discovery, context) };
  throw new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: 'plan cannot be combined with discovery, which provides its own plan.',
    suggestion: 'Omit plan, or store it in the discovery with plan_poc.',
  });
}

export function commitPlan(repository: Repository, head: string, plan: string): Promise<string> {
  const change = {
    path: 'PLAN.md',
    before: undefined,
    after: { kind: 'plain', content: Buffer.from(plan) },
  } as const;
  return repository.commit({ message: 'Add the plan', parents: [head], changes: [change] });
}

export async function linkProjectToDiscovery(
  id: string,
  { name, createdAt }: Pick<ProjectRecord, 'name' | 'createdAt'>,
  { call }: CallContext,
): Promise<void> {
  await call(recordProject, { id, project: { name, createdAt } });
}
