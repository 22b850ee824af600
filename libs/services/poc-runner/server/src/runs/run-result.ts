import { GroundworkError } from '@groundwork/contracts';
import type { RunResult } from '@groundwork/poc-runner/contract';
import { getDefaultDirectory } from '../projects/checkout';
import type { Settings } from '../settings';
import { getRunIterations } from './progress';
import type { RunState } from './run-jobs';

const RESUME_HINT = 'Call run_poc with resume to go on, or change the code with test_project.';
const NEXT_STEPS: Record<RunResult['status'], string | undefined> = {
  running: 'Call run_poc with only the name to wait for it.',
  paused: 'Call run_poc with only the name to resume it.',
  success: undefined,
  partial: RESUME_HINT,
  failed: RESUME_HINT,
};

export function toRunResult({ record, run }: RunState, settings: Settings): RunResult {
  const { name, template, repository } = record;
  if (!run) throw createNoRunError(name);
  const { id, status, startedAt, reason, error, publishError, tokens } = run;
  const iterations = getRunIterations(run, record);
  return {
    id,
    name,
    template,
    path: record.folder ?? getDefaultDirectory(record, settings),
    status,
    reason,
    error,
    startedAt,
    step: run.steps.at(-1)?.text,
    iterations,
    tests: iterations.length > 0 ? record.tests : undefined,
    tokens,
    repository,
    publishError,
    next: NEXT_STEPS[status],
  };
}

export function createNoRunError(name: string): GroundworkError {
  return new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: `${name} has had no run.`,
    suggestion: 'Give run_poc a goal or a plan to start one.',
  });
}
