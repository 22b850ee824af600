import { type File, type Files, type Repository, type Tips, toBranchRef } from '@groundwork/git';
import type { Checkout } from './checkout';
import { type BranchState, DEFAULT_BRANCH, type ProjectRecord } from './project-record';

/** The lock state of the checked-out branch. */
export interface BranchView {
  readonly state: BranchState;
  /** Locked versions of files that come from other branches. They replace those at `state.head`. */
  readonly inheritedFiles: Files;
}

interface Candidate extends BranchState {
  /** The number of commits that the checked-out branch has and `head` lacks. */
  readonly aheadCount: number;
  /**
   * The number of commits that `head` has and the checked-out branch lacks. 0 means that `head` is merged.
   */
  readonly behindCount: number;
}

/**
 * Each branch has separate locks, so a test of one branch is not required on another. A new branch inherits
 * the locks of the nearest branch. A file that another branch has locked is also locked here if this branch
 * contains or has merged it.
 */
export async function resolveBranchView(
  checkout: Checkout,
  record: ProjectRecord,
  branch: string,
  tip: string | undefined,
): Promise<BranchView> {
  const { repository } = checkout;
  const [latestState, ...otherStates] = listBranchStates(record);
  const inheritedFiles = new Map<string, File>();
  if (otherStates.length === 0 || tip === undefined)
    return { state: { ...latestState, branch }, inheritedFiles };

  const candidates: Candidate[] = [];
  for (const state of [latestState, ...otherStates])
    candidates.push({ ...state, ...(await repository.countDivergence(tip, state.head)) });
  const { head, tests, locked } = (await findNearest(repository, candidates, branch, tip)) ?? latestState;

  const locks = new Map(locked.map((lock) => [lock.path, lock]));
  let blobIds: Map<string, string> | undefined;
  for (const other of candidates) {
    const otherLocks = new Map(
      other.locked.filter(({ path }) => !locks.has(path)).map((lock) => [lock.path, lock]),
    );
    if (otherLocks.size === 0) continue;
    const ids = (blobIds ??= new Map((await repository.listEntries(head)).map(({ name, id }) => [name, id])));
    // If `other.head` is an ancestor of `head`, a file that differs at `head` was changed or deleted with the
    // user's consent.
    const isSuperseded = await repository.isAncestor(other.head, head);
    const entries = (await repository.listEntries(other.head)).flatMap((entry) => {
      const lock = otherLocks.get(entry.name);
      if (!lock) return [];
      const isApplicable = ids.has(entry.name)
        ? ids.get(entry.name) === entry.id
        : !isSuperseded && (other.behindCount === 0 || checkout.directory.isOccupied(entry.name));
      return isApplicable ? [{ ...entry, lock }] : [];
    });
    for (const { name, kind, content, lock } of await repository.readObjects(entries)) {
      locks.set(name, lock);
      inheritedFiles.set(name, { kind, content });
    }
  }
  return { state: { branch, head, tests, locked: [...locks.values()] }, inheritedFiles };
}

/**
 * Sets `state` as the record's current branch state. If `tips` is given, drops the states of deleted
 * branches.
 */
export function applyBranchState(record: ProjectRecord, state: BranchState, tips?: Tips): ProjectRecord {
  return {
    ...record,
    ...state,
    locked: state.locked.filter(({ path }) => !record.unlocked.includes(path)),
    otherBranches: listBranchStates(record).filter(
      ({ branch }) => branch !== state.branch && (!tips || toBranchRef(branch) in tips),
    ),
  };
}

/** Returns the most recently recorded state first. */
function listBranchStates(record: ProjectRecord): [BranchState, ...BranchState[]] {
  const { branch = DEFAULT_BRANCH, head, locked, tests, otherBranches = [] } = record;
  return [{ branch, head, locked, tests }, ...otherBranches];
}

/**
 * A branch's state is replaced only by a later state that the branch has merged, so a reset removes no lock.
 */
async function findNearest(
  repository: Repository,
  candidates: readonly Candidate[],
  branch: string,
  tip: string,
): Promise<Candidate | undefined> {
  const ownState =
    candidates.find((candidate) => candidate.branch === branch) ??
    (await findAbandonedState(repository, candidates, branch));
  const byDistance = candidates.toSorted(
    (a, b) => a.aheadCount - b.aheadCount || a.behindCount - b.behindCount,
  );
  if (!ownState) {
    const [nearest] = byDistance;
    return nearest && (await repository.findMergeBase(tip, nearest.head)) ? nearest : undefined;
  }
  for (const candidate of byDistance) {
    const isLater = candidate.behindCount === 0 && candidate.head !== ownState.head;
    if (isLater && (await repository.isAncestor(ownState.head, candidate.head))) return candidate;
  }
  return ownState;
}

/**
 * Finds the state of the branch that `branch` was renamed or created from, if a reset or an amend made its
 * head unreachable.
 */
async function findAbandonedState(
  repository: Repository,
  candidates: readonly Candidate[],
  branch: string,
): Promise<Candidate | undefined> {
  const { stdout: reflog } = await repository.tryRun([
    'rev-list',
    '--walk-reflogs',
    toBranchRef(branch),
    '--',
  ]);
  return candidates.find(({ head, behindCount }) => behindCount > 0 && reflog.includes(head));
}
