import { createHash } from 'node:crypto';
import type { Iteration, StopReason, TestReport } from '@groundwork/poc-runner/contract';
import { DEFAULT_BRANCH, type ProjectRecord } from '../projects/project-record';
import type { Settings } from '../settings';
import type { RunRecord } from './run-record';

export function getRunIterations(run: RunRecord, project: ProjectRecord): Iteration[] {
  return project.iterations.filter(({ number }) => run.iterations.includes(number));
}

/** Returns the run's iterations, and other callers' iterations on the run's branch. */
export function listBranchIterations(run: RunRecord, { iterations }: ProjectRecord): Iteration[] {
  return iterations.filter(
    ({ number, branch = DEFAULT_BRANCH }) =>
      branch === (run.branch ?? DEFAULT_BRANCH) || run.iterations.includes(number),
  );
}

/** Returns `run` with the project's latest iteration added. */
export function addLatestIteration(run: RunRecord, { iterations, tests }: ProjectRecord): RunRecord {
  const digest = hashFailures(tests);
  return {
    ...run,
    iterations: [...run.iterations, ...iterations.slice(-1).map(({ number }) => number)],
    iterationsUsed: run.iterationsUsed + 1,
    failures: { digest, times: run.failures?.digest === digest ? run.failures.times + 1 : 1 },
    refusals: [],
  };
}

export function getStopReason(
  run: RunRecord,
  project: ProjectRecord,
  limits: Settings['runs'],
): StopReason | undefined {
  if (run.iterations.length > 0 && listBranchIterations(run, project).at(-1)?.status === 'passing')
    return 'tests_passed';
  if (Math.max(run.failures?.times ?? 0, run.refusals.length) >= limits.stuckAfter) return 'stuck';
  if (run.iterationsUsed >= run.maxIterations) return 'iteration_limit';
  if (run.tokens.input + run.tokens.output >= limits.tokens) return 'token_budget';
  return undefined;
}

/**
 * Ties go to the latest iteration. Other callers' iterations during the run count too, so a revert never
 * undoes a better result.
 */
export function findBestIteration(run: RunRecord, project: ProjectRecord): Iteration | undefined {
  const [scaffold = Infinity] = run.iterations;
  const candidates = listBranchIterations(run, project).filter(({ number }) => number >= scaffold);
  // An earlier "passing" status is not preferred, because tests may have been added since.
  if (candidates.at(-1)?.status !== 'passing')
    candidates.sort((a, b) => a.passed - b.passed || a.number - b.number);
  return candidates.at(-1);
}

/** The outcome is `partial` if more tests pass than in the scaffold iteration. */
export function getRunOutcome(run: RunRecord, project: ProjectRecord): RunRecord['status'] {
  const [scaffold] = getRunIterations(run, project);
  const last = listBranchIterations(run, project).at(-1);
  if (!scaffold || !last) return 'failed';
  if (last.status === 'passing') return 'success';
  return last.passed > scaffold.passed ? 'partial' : 'failed';
}

/** Ignores ports, addresses, timestamps and durations, which vary between runs of the same failure. */
function hashFailures(tests: TestReport | undefined): string {
  const failureData = [tests?.problem, tests?.failures.map(({ name, message }) => [name, message])];
  return createHash('sha256')
    .update(JSON.stringify(failureData).replace(/0x[\da-f]+|\d{5,}|[\d.]+ ?m?s\b/g, ''))
    .digest('hex');
}
