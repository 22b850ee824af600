import { ErrorPayload } from '@groundwork/contracts';
import { Destination, Plan, ProjectNotes, RunSummary, StopReason } from '@groundwork/poc-runner/contract';
import * as z from 'zod';
import { formatPlanMarkdown } from '../format-plan';

/** The goal and plan of a run. */
export const Brief = z.object({
  goal: z.string().optional(),
  plan: z.union([z.string(), Plan]).optional(),
});
export type Brief = z.infer<typeof Brief>;

/** Embedded in the project's record, so that an iteration and the run's state are stored in one write. */
export const RunRecord = RunSummary.extend({
  brief: Brief,
  maxIterations: z.int(),
  /**
   * The branch that was checked out when the run started. The run commits to and publishes only this branch.
   */
  branch: z.string().optional(),
  /** An empty object means the project's last destination. Unset if the run does not publish. */
  publish: Destination.optional(),
  publishError: ErrorPayload.optional(),
  /** Set when the run stops iterating. `status` changes after the revert to the best iteration. */
  reason: StopReason.optional(),
  error: ErrorPayload.optional(),
  /**
   * The iteration numbers for this brief, from this run and the runs that it resumes. The first is the
   * scaffold.
   */
  iterations: z.array(z.int()),
  /** The number of iterations that this run made. */
  iterationsUsed: z.int(),
  tokens: ProjectNotes.shape.tokens,
  workedMs: z.number(),
  /** A hash of the latest failures, and the number of consecutive iterations that had them. */
  failures: z.object({ digest: z.string(), times: z.int() }).optional(),
  /** The rejection message of each model response since the last iteration. */
  refusals: z.array(z.string()),
  steps: z.array(z.object({ number: z.int(), text: z.string() })),
});
export type RunRecord = z.infer<typeof RunRecord>;

export function createRunRecord(
  options: Pick<RunRecord, 'brief' | 'maxIterations' | 'publish'>,
  previousRun?: RunRecord,
): RunRecord {
  return {
    id: crypto.randomUUID(),
    status: 'running',
    startedAt: new Date().toISOString(),
    ...options,
    iterations: previousRun?.iterations ?? [],
    iterationsUsed: 0,
    tokens: { input: 0, output: 0 },
    workedMs: 0,
    refusals: [],
    steps: [],
  };
}

export function formatBrief({ goal, plan }: Brief): string {
  return typeof plan === 'object'
    ? formatPlanMarkdown({ goal, plan })
    : [goal, plan].filter(Boolean).join('\n\n');
}
