import type { Caller } from '@groundwork/calls';
import type { Discovery, DiscoveryRecord } from '@groundwork/discovery-enricher/contract';

const NEXT_STEPS: Readonly<Record<Discovery['stage'], string>> = {
  described: 'Call enrich_discovery, or go straight to plan_poc with ideas.',
  enriched: 'Call plan_poc with ideas.',
  ideated: "Call plan_poc with the user's choice and reason.",
  chosen: 'Call plan_poc with a plan for the chosen idea.',
  planned: 'Call run_poc with this discovery, or create_project with it and build through test_project.',
  scaffolded: 'Follow the project with get_project_status. Once its tests pass, call publish_project.',
};

const WORK_IQ_JOB_HINTS: Readonly<Record<NonNullable<Discovery['workIqJob']>, string>> = {
  running: 'Work IQ is still answering: call get_discovery in a minute, or go on without it.',
  interrupted: 'Work IQ was interrupted: call enrich_discovery with it to resume, or go on without it.',
};

export function getStage({ project, plan, choice, ideas, sourcesUsed }: DiscoveryRecord): Discovery['stage'] {
  if (project) return 'scaffolded';
  if (plan) return 'planned';
  if (choice) return 'chosen';
  if (ideas.length > 0) return 'ideated';
  return sourcesUsed.length > 0 ? 'enriched' : 'described';
}

/**
 * Work IQ runs with the local user's identity, so its findings are hidden from remote callers regardless of
 * access rules.
 */
export function toDiscoveryView(
  record: DiscoveryRecord,
  caller: Caller,
  workIqJob?: Discovery['workIqJob'],
): Discovery {
  const stage = getStage(record);
  const nextStep = NEXT_STEPS[stage === 'described' && record.skipped.length > 0 ? 'enriched' : stage];
  return {
    ...record,
    ...(!caller.local && {
      enrichment: { web: record.enrichment.web },
      skipped: record.skipped.filter(({ source, topic }) => source !== 'workiq' || topic === undefined),
    }),
    stage,
    workIqJob,
    nextStep: [workIqJob && WORK_IQ_JOB_HINTS[workIqJob], nextStep].filter(Boolean).join(' '),
  };
}
