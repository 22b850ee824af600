import { rm } from 'node:fs/promises';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { GroundworkError } from '@groundwork/contracts';
import { ensureStateDirectory, removeDirectory } from '@groundwork/files';
import { type Change as FileChange, diffFiles, type Files, toBranchRef } from '@groundwork/git';
import type { ProjectStatus } from '@groundwork/poc-runner/contract';
import { Database } from '@groundwork/sqlite';
import type { Settings } from '../settings';
import { applyBranchState, type BranchView, resolveBranchView } from './branch-locks';
import { Checkout, getDefaultDirectory } from './checkout';
import {
  getHeadIteration,
  getHistoryTips,
  getRefs,
  type ProjectRecord,
  type Refs,
  toProjectSummary,
} from './project-record';
import { createHistoryTooLargeError, type ProjectKey, type ProjectStore } from './project-store';
import { RefSync } from './ref-sync';

/** The state of the branch that is checked out in a project's directory. */
interface CheckoutState extends BranchView {
  readonly storedRecord: ProjectRecord;
  /** The stored record with the head, locks and test report of the checked-out branch. */
  readonly record: ProjectRecord;
  readonly checkout: Checkout;
  /** The commit at HEAD. Unset on a branch that has no commit yet. */
  readonly tip: string | undefined;
}

/** The checkout state and the files of a project at one point in time. */
export interface Snapshot extends CheckoutState {
  /** The files as they last passed the lock check on this branch. */
  readonly committed: Files;
  /** The files in the directory, including uncommitted edits. */
  readonly current: Files;
}

type RecordUpdate = (record: ProjectRecord) => ProjectRecord;

/** A project that the caller is authorized to use. */
export class Project {
  private isDeleted = false;

  constructor(
    readonly key: ProjectKey,
    private readonly store: ProjectStore,
    private readonly settings: Settings,
    private readonly pinnedBranch?: string,
  ) {}

  /** Returns a handle whose `takeSnapshot` throws while a branch other than `branch` is checked out. */
  pinBranch(branch: string): Project {
    return new Project(this.key, this.store, this.settings, branch);
  }

  getRecord(): Promise<ProjectRecord> {
    return this.store.read(this.key);
  }

  /**
   * Updates record fields such as the run, tokens, repository and deployment. `change` may be called several
   * times, so it must be pure.
   */
  update(change: RecordUpdate): Promise<ProjectRecord> {
    return this.store.update(this.key, change);
  }

  /** Returns the record and the complete stored history as a git bundle. */
  getHistory(): Promise<{ record: ProjectRecord; bundle: Uint8Array }> {
    return this.store.readWithBundle(this.key);
  }

  /** Returns the files that the next iteration starts from, including uncommitted edits. */
  async getFiles(): Promise<Files> {
    return (await this.takeSnapshot()).current;
  }

  /** Returns the files of `commit`, which must be in the project's history. */
  getCommitFiles(commit: string): Promise<Files> {
    return this.withLock('folder', async () =>
      (await this.syncCheckout()).checkout.repository.readFiles(commit),
    );
  }

  /** The record as it applies to the checked-out branch. */
  async getBranchRecord(): Promise<ProjectRecord> {
    return (await this.withLock('folder', () => this.readCheckoutState())).record;
  }

  async getStatus(): Promise<ProjectStatus> {
    const { record, checkout, tip, state } = await this.withLock('folder', () => this.readCheckoutState());
    const { head, iterations } = record;
    const commit = tip ?? head;
    return {
      ...toProjectSummary({ ...record, head: commit }),
      path: checkout.directory.root,
      branch: checkout.getBranch() && state.branch,
      commit,
      tests: commit === head && getHeadIteration(record) ? record.tests : undefined,
      iterations,
      locked: record.locked.map((file) => file.path),
    };
  }

  takeSnapshot(): Promise<Snapshot> {
    return this.withLock('folder', async () => {
      const checkoutState = await this.readCheckoutState();
      const { record, checkout, tip, state, inheritedFiles } = checkoutState;
      if (this.pinnedBranch !== undefined && this.pinnedBranch !== state.branch)
        throw createBranchSwitchedError(checkout, this.pinnedBranch, state.branch);
      const headFiles = await checkout.repository.readFiles(record.head);
      // A file that the user has committed belongs to the project, even if it has the name of a secret file.
      const trackedPaths =
        tip === record.head ? [...headFiles.keys()] : tip ? await checkout.listPaths(tip) : [];
      const current = await checkout.scan(trackedPaths);
      return { ...checkoutState, committed: new Map([...headFiles, ...inheritedFiles]), current };
    });
  }

  /** Stores the directory's branches and tags as they are. No commit is made, and no lock changes. */
  storeRefs(): Promise<void> {
    return this.withLock('folder', async () => {
      for (;;) {
        const { record, checkout } = await this.syncCheckout();
        const sync = new RefSync(checkout);
        const checkedOut = checkout.getBranch() ?? getRefs(record).checkedOut;
        const refs = { checkedOut, tips: await sync.collectTips(record) };
        if (isDeepStrictEqual(refs, getRefs(record))) return;
        const stored = await this.storeHistory(checkout, record, refs, (latest) => latest);
        if (stored) return sync.markStored(stored);
      }
    });
  }

  /**
   * Runs `callback` under a lock shared by the processes on this disk. Between replicas, `commit` detects
   * conflicts.
   */
  runExclusive<T>(callback: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.withLock('turn', callback, signal);
  }

  /**
   * Checks `store.blobBytes` early, because git can take most of a minute to pack a history that the store
   * then rejects.
   */
  async requireHistoryCapacity(
    { record, checkout }: Snapshot,
    changes: readonly FileChange[],
  ): Promise<void> {
    const contents = changes.flatMap(({ after }) => after?.content ?? []);
    const remainingBytes = this.settings.store.blobBytes - record.bundleBytes;
    if (!(await checkout.repository.fitsWithinBytes(contents, remainingBytes)))
      throw createHistoryTooLargeError(record.name);
  }

  /**
   * Commits `files` on the snapshot's branch, stores the commit together with `change`, and updates the
   * directory. Returns undefined and changes nothing if another call has stored a commit or an iteration
   * since `snapshot`.
   */
  commit(
    snapshot: Snapshot,
    files: Files,
    message: string,
    change: (record: ProjectRecord, base: string) => ProjectRecord,
  ): Promise<ProjectRecord | undefined> {
    return this.withLock('folder', async () => {
      const { storedRecord, state, checkout, current, tip } = snapshot;
      const { branch } = state;
      const { repository } = checkout;
      const base = await commitDirectoryEdits(snapshot);
      const changes = diffFiles(current, files);
      const head = changes.length > 0 ? await repository.commit({ message, parents: [base], changes }) : base;
      const sync = new RefSync(checkout);
      const tips = { ...(await sync.collectTips(storedRecord)), [toBranchRef(branch)]: head };
      // After a reset to an earlier iteration, the stored test report would be attributed to that iteration.
      const isReset = head !== state.head && getHeadIteration({ ...storedRecord, head });
      const newState = { ...state, head, tests: isReset ? undefined : state.tests };
      const stored = await this.storeHistory(checkout, storedRecord, { checkedOut: branch, tips }, (latest) =>
        change(applyBranchState(latest, newState, tips), base),
      );
      if (!stored) return undefined;
      if (head !== tip) await checkout.advanceBranch(branch, { tip, files: current }, { tip: head, files });
      await sync.markStored(stored);
      return stored;
    });
  }

  /** Deletes the project. Returns the user's chosen directory, if any, which is not removed. */
  delete(signal: AbortSignal): Promise<string | undefined> {
    return this.runExclusive(async () => {
      const record = await this.getRecord();
      await this.withLock('folder', async () => {
        await this.store.delete(this.key);
        this.isDeleted = true;
        await removeDirectory(getDefaultDirectory(record, this.settings));
      });
      return record.folder;
    }, signal);
  }

  private async storeHistory(
    checkout: Checkout,
    record: ProjectRecord,
    refs: Refs,
    change: RecordUpdate,
  ): Promise<ProjectRecord | undefined> {
    if (isDeepStrictEqual(refs.tips, getRefs(record).tips))
      return this.store.advanceHistory(this.key, record, undefined, (latest) => change({ ...latest, refs }));
    await checkout.requireCompleteHistory();
    const { repository } = checkout;
    const tipIds = Object.values(refs.tips);
    const commits = new Set([...getHistoryTips(record), ...tipIds]);
    const historyTips = (await repository.run(['merge-base', '--independent', ...commits])).split('\n');
    const bundle = await repository.bundle(refs.tips[toBranchRef(refs.checkedOut)] ?? record.head, [
      ...historyTips,
      ...tipIds,
    ]);
    return this.store.advanceHistory(this.key, record, bundle, (latest) =>
      change({ ...latest, refs, historyTips }),
    );
  }

  private async syncCheckout(): Promise<Pick<Snapshot, 'record' | 'checkout'>> {
    const cachedRecord = await this.getRecord();
    const checkout = Checkout.resolve(cachedRecord, this.settings);
    if (!checkout.exists) await checkout.init();
    const sync = new RefSync(checkout);
    if (await sync.isUpToDate(cachedRecord)) return { record: cachedRecord, checkout };
    const { record, bundle } = await this.getHistory();
    await sync.pull(record, bundle);
    return { record, checkout };
  }

  private async readCheckoutState(): Promise<CheckoutState> {
    const { record: storedRecord, checkout } = await this.syncCheckout();
    const checkedOut = checkout.getBranch();
    const [tip] = await checkout.repository.resolveCommits(checkedOut ? toBranchRef(checkedOut) : 'HEAD');
    const branch = checkedOut ?? getRefs(storedRecord).checkedOut;
    const view = await resolveBranchView(checkout, storedRecord, branch, tip);
    return { ...view, storedRecord, record: applyBranchState(storedRecord, view.state), checkout, tip };
  }

  private async withLock<T>(
    lockName: 'turn' | 'folder',
    callback: () => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    const file = path.join(ensureStateDirectory(this.settings, 'locks'), `${this.key.id}.${lockName}`);
    try {
      return await Database.withFileLock(file, callback, signal);
    } finally {
      // Project ids are never reused, so the lock file is no longer needed.
      if (this.isDeleted) await rm(file, { force: true });
    }
  }
}

/** Commits the directory's uncommitted edits, if any. Returns the commit that matches the directory. */
async function commitDirectoryEdits(snapshot: Snapshot): Promise<string> {
  const { record, checkout, committed, inheritedFiles, current, tip } = snapshot;
  const { repository } = checkout;
  const message = 'Keep the edits made in the directory';
  if (tip === undefined)
    return repository.commit({ message, parents: [], changes: diffFiles(new Map(), current) });
  const tipFiles =
    tip === record.head && inheritedFiles.size === 0 ? committed : await repository.readFiles(tip);
  const removedSubmodules = await checkout.listRemovedSubmodules(tip);
  const changes = [
    ...removedSubmodules.map((name) => ({ path: name, before: undefined, after: undefined })),
    ...diffFiles(tipFiles, current),
  ];
  return changes.length === 0 ? tip : repository.commit({ message, parents: [tip], changes });
}

function createBranchSwitchedError(
  { directory }: Checkout,
  expected: string,
  actual: string,
): GroundworkError {
  return new GroundworkError({
    code: 'FORBIDDEN',
    message: `The run works on branch "${expected}", but "${actual}" is now checked out in ${directory.root}.`,
    suggestion: `Check out "${expected}" there, and call run_poc with resume.`,
  });
}

/** Throws if `files` would overwrite an ignored file such as `.env`, which no commit could restore. */
export function rejectIgnoredOverwrites({ checkout, current }: Snapshot, files: Files): void {
  const currentPaths = [...current.keys()];
  const conflictingPath = [...files.keys()].find(
    (name) =>
      !current.has(name) &&
      checkout.directory.isOccupied(name) &&
      !currentPaths.some((other) => other.startsWith(`${name}/`) || name.startsWith(`${other}/`)),
  );
  if (conflictingPath === undefined) return;
  throw new GroundworkError({
    code: 'FORBIDDEN',
    message: `${conflictingPath} would replace something in the project's directory that is not part of the project.`,
    suggestion: 'Choose another path.',
  });
}
