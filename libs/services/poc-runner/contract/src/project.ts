import * as z from 'zod';

export const BUILT_IN_TEMPLATES = ['node', 'node-ts', 'python', 'cloudflare-worker'] as const;

export const ProjectName = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_-]{0,62}$/, 'Use up to 63 lower-case letters, digits, "-" and "_"');

export const MAX_LISTED_PATHS = 200;

const Verdict = z.enum(['passing', 'failing']);

const TestCounts = z.object({ passed: z.int(), failed: z.int(), skipped: z.int(), total: z.int() });

export const TestFailure = z.object({
  name: z.string(),
  testFile: z.string(),
  file: z.string().describe('The location of the failure, in the test or in the code that it called.'),
  line: z.int().optional(),
  message: z.string(),
});
export type TestFailure = z.infer<typeof TestFailure>;

export const TestReport = TestCounts.extend({
  failures: z.array(TestFailure).describe('The first 50.'),
  problem: z.string().optional().describe('Why the run as a whole does not count as passing.'),
  warning: z
    .string()
    .optional()
    .describe('How the install differs from a plain one, such as by skipped install scripts.'),
});
export type TestReport = z.infer<typeof TestReport>;

export const Iteration = TestCounts.extend({
  number: z.int(),
  status: Verdict,
  summary: z.string(),
  commit: z.string(),
  at: z.string(),
});
export type Iteration = z.infer<typeof Iteration>;

export const IterationResult = z.object({
  name: z.string(),
  status: Verdict,
  iteration: z.int(),
  commit: z.string(),
  tests: TestReport,
  newlyLocked: z.array(z.string()).describe(`The first ${MAX_LISTED_PATHS}.`),
  output: z.string().optional().describe('The tail of the output of a failing run.'),
});
export type IterationResult = z.infer<typeof IterationResult>;

export const RunSummary = z.object({
  id: z.string(),
  status: z.enum(['running', 'paused', 'success', 'partial', 'failed']),
  reason: z.string().optional(),
  startedAt: z.string(),
});

/** The metadata that runs, publishing and deployment record on a project. */
export const ProjectNotes = z.object({
  run: RunSummary.optional().describe('The current run of a model, or the last.'),
  tokens: z.object({ input: z.int(), output: z.int() }),
  repository: z.object({ url: z.string(), commit: z.string().optional() }).optional(),
  deployment: z.object({ url: z.string(), version: z.string(), commit: z.string() }).optional(),
});

export const ProjectSummary = ProjectNotes.extend({
  name: z.string(),
  template: z.string(),
  status: z.enum(['untested', ...Verdict.options]),
  iterationCount: z.int(),
  createdAt: z.string(),
  updatedAt: z.string(),
});
export type ProjectSummary = z.infer<typeof ProjectSummary>;

export const ProjectStatus = ProjectSummary.extend({
  path: z.string(),
  branch: z.string().optional().describe('The branch that is checked out.'),
  commit: z.string(),
  tests: TestReport.optional(),
  iterations: z.array(Iteration).describe('The last 200.'),
  locked: z.array(z.string()),
});
export type ProjectStatus = z.infer<typeof ProjectStatus>;
