import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { GroundworkError } from '@groundwork/contracts';
import { ensureStateDirectory } from '@groundwork/files';
import { diffFiles, type Files, Git, listTips, Repository, type Tips, toBranchRef } from '@groundwork/git';
import { ProjectDirectory } from '../files/project-directory';
import { isInsideProject } from '../files/project-path';
import type { Settings } from '../settings';
import type { ProjectRecord } from './project-record';

/** The entries that git creates in `.git` during a merge, cherry-pick, revert or rebase. */
const IN_PROGRESS_MARKERS = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply'];

/**
 * A project's directory on this machine. The store is the source of truth; the directory adds the user's
 * local changes.
 */
export class Checkout {
  readonly repository: Repository;
  readonly directory: ProjectDirectory;
  /** Marks the directory as this project's. RefSync keeps its state in it. */
  readonly markerFile: string;

  constructor(
    root: string,
    id: string,
    private readonly settings: Settings,
    private readonly isChosenByUser = false,
  ) {
    this.repository = new Repository(new Git(settings.variables), root);
    this.directory = new ProjectDirectory(root);
    this.markerFile = path.join(root, '.git', `groundwork-${id}`);
  }

  /**
   * Returns the checkout in the user's chosen directory, or else in the state directory. An empty directory
   * is populated from the store.
   */
  static resolve(
    { id, name, folder: directory }: Pick<ProjectRecord, 'id' | 'name' | 'folder'>,
    settings: Settings,
  ): Checkout {
    if (directory !== undefined) {
      const userCheckout = new Checkout(directory, id, settings, true);
      if (userCheckout.exists || userCheckout.directory.isEmpty()) return userCheckout;
      // On NATS, the chosen directory may be on another machine than this replica.
      if (settings.natsUrl === undefined) throw createDirectoryMissingError(name, directory);
    }
    return new Checkout(getDefaultDirectory({ id, name }, settings), id, settings);
  }

  get exists(): boolean {
    return existsSync(this.markerFile);
  }

  async init(): Promise<void> {
    await this.repository.init();
    writeFileSync(this.markerFile, '');
  }

  /** Returns undefined when HEAD is detached. */
  getBranch(): string | undefined {
    return /^ref: refs\/heads\/(.+)/.exec(readFileSync(this.getGitPath('HEAD'), 'utf8'))?.[1];
  }

  listTips(): Promise<Tips> {
    return listTips(this.repository, 'refs/heads', 'refs/tags');
  }

  /** The branches that are checked out here or in a linked worktree. */
  async listWorktreeRefs(): Promise<string[]> {
    const listing = await this.repository.run(['worktree', 'list', '--porcelain']);
    return [...listing.matchAll(/^branch (.+)$/gm)].flatMap(([, ref]) => ref ?? []);
  }

  async listLinkedWorktrees(): Promise<string[]> {
    const listing = await this.repository.run(['worktree', 'list', '--porcelain']);
    // The main worktree is on the first line.
    return [...listing.matchAll(/\nworktree (.+)/g)].flatMap(([, directory]) => directory ?? []);
  }

  /**
   * Returns whether this checkout is an unedited replica copy, which follows a branch switch made on another
   * machine.
   */
  async mayFollowSwitch(tip: string | undefined): Promise<boolean> {
    if (this.isChosenByUser || tip === undefined) return false;
    const files = await this.repository.readFiles(tip);
    const scanned = await this.directory.scan(this.repository, this.settings.poc, [...files.keys()]);
    return diffFiles(files, scanned.files).length === 0;
  }

  hasUnfinishedOperation(): boolean {
    return IN_PROGRESS_MARKERS.some((name) => existsSync(this.getGitPath(name)));
  }

  /**
   * Throws during a merge or rebase, or on a detached HEAD, when conflict markers or old files would be
   * mistaken for edits.
   */
  requireIdleBranch(): void {
    if (this.getBranch() !== undefined && !this.hasUnfinishedOperation()) return;
    throw new GroundworkError({
      code: 'FORBIDDEN',
      message: `${this.directory.root} is in the middle of a merge, rebase, cherry-pick or revert, or is on no branch. Nothing has been written.`,
      suggestion: 'Finish or abort what git status shows there, and check out a branch.',
    });
  }

  /** A bundle of a shallow history lacks commits, so no directory could be rebuilt from it. */
  async requireCompleteHistory(): Promise<void> {
    const shallowFile = this.getGitPath('shallow');
    if (!existsSync(shallowFile)) return;
    const filters = readFileSync(shallowFile, 'utf8')
      .trim()
      .split('\n')
      .map((id) => `--contains=${id}`);
    const options = ['--count=1', '--format=%(refname:short)', ...filters];
    const name = await this.repository.run(['for-each-ref', ...options, 'refs/heads', 'refs/tags']);
    if (name === '') return;
    throw new GroundworkError({
      code: 'FORBIDDEN',
      message: `"${name}" in ${this.directory.root} has a shallow history, which cannot be stored. Nothing has been written.`,
      suggestion: 'Run "git fetch --unshallow" there, or delete that branch or tag.',
    });
  }

  /**
   * Configures `origin` and the upstream branch for the user's `git pull` and `git push`. Existing values are
   * kept.
   */
  async configureUpstream(
    url: string,
    localBranch: string,
    remoteBranch: string,
    commit: string,
  ): Promise<void> {
    const { repository } = this;
    await repository.tryRun(['remote', 'add', '--', 'origin', url]);
    const origin = await repository.tryRun(['config', 'remote.origin.url']);
    if (origin.stdout.toString().trim() !== url) return;
    await repository.tryRun(['update-ref', `refs/remotes/origin/${remoteBranch}`, commit]);
    if ((await repository.tryRun(['config', `branch.${localBranch}.merge`])).exitCode !== 0)
      await repository.tryRun(['branch', `--set-upstream-to=origin/${remoteBranch}`, '--', localBranch]);
  }

  async listPaths(commit: string): Promise<string[]> {
    return (await this.repository.listEntries(commit)).map(({ name }) => name).filter(isInsideProject);
  }

  async scan(trackedPaths: readonly string[]): Promise<Files> {
    const {
      files,
      repositories: [nested],
    } = await this.directory.scan(this.repository, this.settings.poc, trackedPaths);
    if (nested === undefined) return files;
    throw new GroundworkError({
      code: 'FORBIDDEN',
      message: `${nested} is a git repository of its own, so its files would be neither tested nor committed.`,
      suggestion: `In ${this.directory.root}, list it in .gitignore, or remove its .git to make it part of the project. For a submodule, also run "git rm --cached" on it.`,
    });
  }

  async listIndexedSubmodules(): Promise<string[]> {
    const entries = (await this.repository.run(['ls-files', '--stage', '-z'])).split('\0');
    return entries.flatMap((entry) => /^160000 [^\t]+\t(.+)/s.exec(entry)?.[1] ?? []);
  }

  /** The submodules of `commit` that the user has since removed with `git rm --cached`. */
  async listRemovedSubmodules(commit: string): Promise<string[]> {
    const submodules = await this.repository.listSubmodules(commit);
    const indexed = submodules.length === 0 ? [] : await this.listIndexedSubmodules();
    return submodules.filter((submodule) => !indexed.includes(submodule));
  }

  updateFiles(before: Files, after: Files): void {
    this.directory.update(diffFiles(before, after), `${this.markerFile}.draft`);
  }

  /** Ignores a failure, which occurs while another git process holds the index lock. */
  async resetIndex(): Promise<void> {
    await this.repository.tryRun(['read-tree', 'HEAD']);
  }

  /**
   * Moves `branch` to `after.tip`. Updates the files only if the user has not checked out another branch
   * since `before` was read.
   */
  async advanceBranch(
    branch: string,
    before: { tip: string | undefined; files: Files },
    after: { tip: string; files: Files },
  ): Promise<void> {
    const isCheckedOut = this.getBranch() === branch;
    if (this.hasUnfinishedOperation()) return;
    if (isCheckedOut) this.updateFiles(before.files, after.files);
    // This fails if another git process holds the ref lock or has moved the branch. The next sync then
    // merges.
    const update = ['update-ref', toBranchRef(branch), after.tip, before.tip ?? ''];
    if ((await this.repository.tryRun(update)).exitCode === 0 && isCheckedOut) await this.resetIndex();
  }

  private getGitPath(name: string): string {
    return path.join(this.directory.root, '.git', name);
  }
}

export function getDirectoryName({ id, name }: Pick<ProjectRecord, 'id' | 'name'>): string {
  return `${name}-${id.slice(0, 8)}`;
}

export function getDefaultDirectory(project: Pick<ProjectRecord, 'id' | 'name'>, settings: Settings): string {
  return path.join(ensureStateDirectory(settings, 'projects'), getDirectoryName(project));
}

function createDirectoryMissingError(name: string, directory: string): GroundworkError {
  return new GroundworkError({
    code: 'PROJECT_NOT_FOUND',
    message: `${directory} no longer holds ${name}. Its history is safe in the store.`,
    suggestion: `Move the directory back, or create an empty one there to restore the project. To continue elsewhere: groundwork project create <new name> --template ${name} --folder <empty directory>`,
  });
}
