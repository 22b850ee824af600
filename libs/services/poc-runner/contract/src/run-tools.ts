import { defineTool, ErrorPayload } from '@groundwork/contracts';
import * as z from 'zod';
import { ITERATION_TIMEOUT } from './config';
import { Plan } from './plan';
import { Iteration, ProjectName, ProjectNotes, RunSummary, TestReport } from './project';
import { Destination } from './publish';

const service = 'poc-runner';

export const StopReason = z.enum([
  'tests_passed',
  'iteration_limit',
  'token_budget',
  'time_budget',
  'stuck',
  'cancelled',
  'error',
]);
export type StopReason = z.infer<typeof StopReason>;

export const RunResult = RunSummary.extend({
  name: z.string(),
  template: z.string(),
  path: z.string(),
  reason: StopReason.optional(),
  error: ErrorPayload.optional(),
  step: z.string().optional().describe('The most recent step of the run.'),
  iterations: z.array(Iteration),
  tests: TestReport.optional(),
  tokens: ProjectNotes.shape.tokens,
  repository: ProjectNotes.shape.repository,
  publishError: ErrorPayload.optional().describe('Why the last push failed.'),
  next: z.string().optional().describe('How to resume the run.'),
});
export type RunResult = z.infer<typeof RunResult>;

export const runPoc = defineTool({
  service,
  name: 'run_poc',
  command: 'project run <name> [goal]',
  description:
    'Have the configured model build a project until its tests pass. To wait or resume, call with only the name.',
  effect: 'write',
  timeoutClass: ITERATION_TIMEOUT,
  openWorld: true,
  input: z.object({
    name: ProjectName.describe('The project, new or existing.'),
    goal: z.string().trim().min(1).optional().describe('What to build.'),
    plan: z
      .union([z.string().trim().min(1), Plan])
      .optional()
      .describe('What to build, in detail.'),
    discovery: z.string().optional().describe('A discovery whose plan to build.'),
    template: z.string().min(1).optional().describe('For a new project. Default: chosen by goal.'),
    maxIterations: z
      .int()
      .min(1)
      .max(100)
      .optional()
      .describe('Stop after this many, at most runs.iterations.'),
    publish: z.boolean().optional().describe('Push each iteration.'),
    ...Destination.shape,
    resume: z.boolean().optional().describe('Resume a run that ended.'),
    waitSeconds: z
      .number()
      .min(0)
      .max(300)
      .optional()
      .describe('Default: 40. The command waits until the run ends.'),
  }),
  output: RunResult,
});

export const cancelRun = defineTool({
  service,
  name: 'cancel_run',
  command: 'project cancel <name>',
  description: "Stop a project's run. It keeps its best iteration.",
  effect: 'write',
  timeoutClass: 'repository',
  input: z.object({ name: z.string().min(1).describe('The project.') }),
  output: RunResult,
});
