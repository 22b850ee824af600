import type { Colours } from '@groundwork/commands';
import type { ProjectSummary, StopReason } from '@groundwork/poc-runner/contract';

const STOP_REASON_LABELS: Readonly<Record<string, string>> = {
  tests_passed: 'the tests pass',
  iteration_limit: 'it reached its iteration limit',
  token_budget: 'it used up its tokens',
  time_budget: 'its time ran out',
  stuck: 'it was stuck',
  error: 'an error stopped it',
} satisfies Record<Exclude<StopReason, 'cancelled'>, string>;

type Run = Pick<NonNullable<ProjectSummary['run']>, 'status' | 'reason'>;

/** Reports a cancelled run as `cancelled`, regardless of its test results. */
export function formatRunState({ status, reason }: Run): string {
  return reason === 'cancelled' && (status === 'failed' || status === 'partial') ? reason : status;
}

export function formatRunOutcome(run: Run, colours: Colours): string {
  const state = formatRunState(run);
  const colourise = state === 'success' ? colours.green : state === 'failed' ? colours.red : colours.yellow;
  return [colourise(state), STOP_REASON_LABELS[run.reason ?? '']].filter(Boolean).join(': ');
}
