import { toBranchRef } from '@groundwork/git';
import { Iteration, ProjectNotes, type ProjectSummary, TestReport } from '@groundwork/poc-runner/contract';
import * as z from 'zod';
import { Publication } from '../publish/publication';
import { RunRecord } from '../runs/run-record';

export const Locks = z.object({
  /** The locked files, each with the names of the tests that must pass in every later run. */
  locked: z.array(z.object({ path: z.string(), tests: z.array(z.string()) })),
  /** The paths for which the user has allowed one change. */
  unlocked: z.array(z.string()),
});
export type Locks = z.infer<typeof Locks>;

export const DEFAULT_BRANCH = 'main';

/** The branches and tags of a project's directory. */
export const Refs = z.object({ checkedOut: z.string(), tips: z.record(z.string(), z.string()) });
export type Refs = z.infer<typeof Refs>;

const BranchState = z.object({
  branch: z.string(),
  /** The branch's last commit that passed the lock check. Changes to locked files are measured against it. */
  head: z.string(),
  locked: Locks.shape.locked,
  tests: TestReport.optional(),
});
export type BranchState = z.infer<typeof BranchState>;

export const ProjectRecord = z.object({
  format: z.literal(1),
  /** Distinguishes the project from a deleted one with the same name. */
  id: z.uuid(),
  name: z.string(),
  template: z.string(),
  runtime: z.enum(['node', 'vitest', 'jest', 'mocha', 'python']),
  /** The project's directory, if the user chose one. */
  folder: z.string().optional(),
  createdAt: z.string(),
  updatedAt: z.string(),
  /** With `head`, `locked` and `tests`, the BranchState that was recorded last. Unset means DEFAULT_BRANCH. */
  branch: z.string().optional(),
  head: z.string(),
  otherBranches: z.array(BranchState).optional(),
  /** Use getRefs, which supplies the default for older records. */
  refs: Refs.optional(),
  /** Every commit ever stored is reachable from these tips, so a reset or a deleted branch loses none. */
  historyTips: z.array(z.string()).optional(),
  /** The key of the blob that holds the history of `historyTips`, and the tags. */
  bundle: z.string(),
  bundleBytes: z.int(),
  /** `base` is the commit that the iteration started from, including earlier edits in the directory. */
  iterations: z.array(Iteration.extend({ base: z.string().optional(), branch: z.string().optional() })),
  tests: TestReport.optional(),
  publication: Publication.optional(),
  /** The Worker name of the last deployment. */
  worker: z.string().optional(),
  ...Locks.shape,
  ...ProjectNotes.shape,
  run: RunRecord.optional(),
});
export type ProjectRecord = z.infer<typeof ProjectRecord>;

/**
 * Returns undefined if `head` is untested: publishing and deploying commit directory edits without a test
 * run.
 */
export function getHeadIteration({ iterations, head }: ProjectRecord): Iteration | undefined {
  return iterations.findLast(({ commit }) => commit === head);
}

export function getRefs({ refs, head }: Pick<ProjectRecord, 'refs' | 'head'>): Refs {
  return refs ?? { checkedOut: DEFAULT_BRANCH, tips: { [toBranchRef(DEFAULT_BRANCH)]: head } };
}

export function getHistoryTips({ historyTips, head }: Pick<ProjectRecord, 'historyTips' | 'head'>): string[] {
  return historyTips ?? [head];
}

export function toProjectSummary(record: ProjectRecord): ProjectSummary {
  const { name, template, createdAt, updatedAt, iterations } = record;
  return {
    name,
    template,
    status: getHeadIteration(record)?.status ?? 'untested',
    iterationCount: iterations.at(-1)?.number ?? 0,
    createdAt,
    updatedAt,
    ...ProjectNotes.parse(record),
  };
}
