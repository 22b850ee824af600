import { readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import {
  diffFiles,
  type Files,
  isSameFile,
  listTips,
  type RefUpdate,
  type Tips,
  toBranchRef,
  updateRefs,
} from '@groundwork/git';
import { tryParseJson } from '@groundwork/json';
import type { Checkout } from './checkout';
import { DEFAULT_BRANCH, getHistoryTips, getRefs, type ProjectRecord, Refs } from './project-record';

/** The only sync state in directories of the first release: the stored head of their last update. */
const SYNCED_HEAD = 'refs/groundwork/synced';

/**
 * Synchronizes branches and tags between a checkout and the store. Each ref gets a three-way comparison
 * against its value at the last sync, so a branch receives only commits from the branch of the same name.
 */
export class RefSync {
  constructor(private readonly checkout: Checkout) {}

  async isUpToDate(record: ProjectRecord): Promise<boolean> {
    if (await this.isUnmarkedOrigin(record)) this.writeBase(getRefs(record));
    return isDeepStrictEqual(await this.readBase(), getRefs(record));
  }

  /** Returns the stored refs, with the checkout's changes since the last sync applied. */
  async collectTips(record: ProjectRecord): Promise<Tips> {
    const [base, local] = await Promise.all([this.readBase(), this.checkout.listTips()]);
    const stored = getRefs(record).tips;
    return selectTips([local, stored], (ref) => (local[ref] === base?.tips[ref] ? stored[ref] : local[ref]));
  }

  /**
   * Applies the store's changes to the checkout. The base is written last, so that the next call repeats an
   * interrupted pull.
   */
  async pull(record: ProjectRecord, bundle: Uint8Array): Promise<void> {
    const { checkout } = this;
    const { repository } = checkout;
    await repository.unbundle(bundle);
    const oldBranch = checkout.getBranch();
    if (oldBranch === undefined || checkout.hasUnfinishedOperation()) return;

    const stored = getRefs(record);
    const [base, local] = await Promise.all([this.readBase(), checkout.listTips()]);
    const oldTip = local[toBranchRef(oldBranch)];
    const isSwitching =
      oldBranch !== stored.checkedOut &&
      (base ? base.checkedOut === oldBranch && (await checkout.mayFollowSwitch(oldTip)) : !oldTip);
    const newBranch = isSwitching ? stored.checkedOut : oldBranch;
    const busyRefs = (await checkout.listWorktreeRefs()).filter((ref) => ref !== toBranchRef(oldBranch));

    const updates: RefUpdate[] = [];
    for (const ref of new Set(Object.keys({ ...base?.tips, ...stored.tips }))) {
      const ids = { base: base?.tips[ref], local: local[ref], stored: stored.tips[ref] };
      if (ids.stored === ids.base || ids.stored === ids.local || busyRefs.includes(ref)) continue;
      const newId = await this.resolveRef(ref, ids, record);
      if (newId !== ids.local && (newId !== undefined || ref !== toBranchRef(newBranch)))
        updates.push({ ref, oldId: ids.local, newId });
    }

    const newRef = toBranchRef(newBranch);
    const newTip = updates.find(({ ref }) => ref === newRef)?.newId ?? local[newRef];
    if (newTip !== oldTip) checkout.updateFiles(await this.readFiles(oldTip), await this.readFiles(newTip));
    if (isSwitching) await repository.run(['symbolic-ref', 'HEAD', newRef]);
    await updateRefs(repository, updates);
    if (newTip !== oldTip) await checkout.resetIndex();
    this.writeBase({
      checkedOut: stored.checkedOut,
      tips: selectTips([stored.tips], (ref) => (busyRefs.includes(ref) ? base : stored)?.tips[ref]),
    });
  }

  /**
   * Call this after `record` is stored. A ref whose local value differs from the stored one is left for
   * `pull`.
   */
  async markStored(record: ProjectRecord): Promise<void> {
    const [base, local] = await Promise.all([this.readBase(), this.checkout.listTips()]);
    const { checkedOut, tips } = getRefs(record);
    this.writeBase({
      checkedOut,
      tips: selectTips([tips, local], (ref) => (local[ref] === tips[ref] ? tips[ref] : base?.tips[ref])),
    });
  }

  /** The new value of a ref that has changed in the store. */
  private async resolveRef(
    ref: string,
    { base, local, stored }: Record<'base' | 'local' | 'stored', string | undefined>,
    record: ProjectRecord,
  ): Promise<string | undefined> {
    const { repository } = this.checkout;
    if (local === undefined) return stored;
    // After an older backup is restored, the store lacks the commit, and only the local ref keeps it
    // reachable.
    if (local === base && (await repository.isAncestor(local, ...getHistoryTips(record)))) return stored;
    if (stored === undefined || !ref.startsWith(toBranchRef(''))) return local;

    // A reset, amend or rebase in the checkout must not be undone, so its old tip counts as the merge base.
    const isRewritten =
      base !== undefined &&
      (await repository.isAncestor(base, stored)) &&
      !(await repository.isAncestor(base, local));
    const mergeBase = isRewritten || local === base ? base : await repository.findMergeBase(local, stored);
    if (mergeBase === local && (await repository.isAncestor(local, stored))) return stored;
    return mergeBase === stored ? local : this.merge(mergeBase, local, stored);
  }

  /** Merges `stored` into `local`. If both changed a file, the local version is kept. */
  private async merge(mergeBase: string | undefined, local: string, stored: string): Promise<string> {
    const localFiles = await this.readFiles(local);
    const changes = diffFiles(await this.readFiles(mergeBase), await this.readFiles(stored)).filter(
      ({ path, before }) => isSameFile(localFiles.get(path), before),
    );
    const message = 'Merge the stored commits of this branch';
    return this.checkout.repository.commit({ message, parents: [local, stored], changes });
  }

  /**
   * A record of the first release does not name its head's branch, and SYNCED_HEAD may lag behind it. If a branch of
   * this checkout is or was at that head, there is nothing to pull.
   */
  private async isUnmarkedOrigin({ refs, head }: ProjectRecord): Promise<boolean> {
    if (refs !== undefined || statSync(this.checkout.markerFile).size > 0) return false;
    const args = ['rev-list', '--max-count=1', head, '--not', '--branches', '--reflog'];
    const { exitCode, stdout } = await this.checkout.repository.tryRun(args);
    return exitCode === 0 && stdout.length === 0;
  }

  private async readFiles(commit: string | undefined): Promise<Files> {
    return commit === undefined ? new Map() : this.checkout.repository.readFiles(commit);
  }

  private async readBase(): Promise<Refs | undefined> {
    const base = Refs.safeParse(tryParseJson(readFileSync(this.checkout.markerFile, 'utf8'))).data;
    if (base) return base;
    const head = (await listTips(this.checkout.repository, SYNCED_HEAD))[SYNCED_HEAD];
    return head === undefined
      ? undefined
      : { checkedOut: DEFAULT_BRANCH, tips: { [toBranchRef(DEFAULT_BRANCH)]: head } };
  }

  private writeBase(base: Refs): void {
    const { markerFile } = this.checkout;
    writeFileSync(`${markerFile}.new`, JSON.stringify(base));
    renameSync(`${markerFile}.new`, markerFile);
  }
}

/** Maps each ref of `sources` to `getId(ref)`, and omits it when that is undefined. */
function selectTips(sources: readonly Tips[], getId: (ref: string) => string | undefined): Tips {
  return Object.fromEntries(
    sources.flatMap(Object.keys).flatMap((ref): [string, string][] => {
      const id = getId(ref);
      return id === undefined ? [] : [[ref, id]];
    }),
  );
}
