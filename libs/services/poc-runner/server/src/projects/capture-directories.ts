import { GroundworkError } from '@groundwork/contracts';
import { getRootMessage } from '@groundwork/errors';
import { diffFiles } from '@groundwork/git';
import { pocRunner } from '@groundwork/poc-runner/contract';
import { Store } from '@groundwork/store';
import type { Logger } from '@groundwork/telemetry';
import type { Settings } from '../settings';
import { Checkout, getDefaultDirectory } from './checkout';
import { Project } from './project';
import type { ProjectRecord } from './project-record';
import { ProjectStore } from './project-store';

const MAX_NAMED_PATHS = 20;

/**
 * Stores the branches and tags of every project's directory. Returns a message for each item that is not
 * stored.
 */
export async function captureDirectories(settings: Settings, log: Logger): Promise<string[]> {
  const store = new Store(pocRunner.name, settings, log);
  const projectStore = new ProjectStore(store, settings);
  const omissions: string[] = [];
  try {
    for (const { key, record } of await projectStore.listAll()) {
      const directory = record.folder ?? getDefaultDirectory(record, settings);
      const project = new Project(key, projectStore, settings);
      const reasons = await captureDirectory(project, record, directory, settings).catch((error: unknown) => [
        `it could not be read completely: ${describeError(error)}`,
      ]);
      omissions.push(...reasons.map((reason) => `Project ${record.name} in ${directory}: ${reason}`));
    }
  } catch (error) {
    omissions.push(`No project's directory was read: ${describeError(error)}`);
  } finally {
    await store.close();
  }
  return omissions;
}

async function captureDirectory(
  project: Project,
  { id }: ProjectRecord,
  directory: string,
  settings: Settings,
): Promise<string[]> {
  if (!new Checkout(directory, id, settings).exists) {
    const cause = settings.natsUrl === undefined ? 'is missing' : 'is not on this machine';
    return [`the directory ${cause}, so only its stored history is included.`];
  }
  await project.storeRefs();
  const { checkout, tip, current } = await project.takeSnapshot();
  const { repository } = checkout;
  const reasons: string[] = [];
  if (checkout.hasUnfinishedOperation()) reasons.push('an unfinished merge or rebase is not included.');
  const tips = Object.values(await checkout.listTips());
  if (tip !== undefined && !(await repository.isAncestor(tip, ...tips)))
    reasons.push(`commit ${tip.slice(0, 12)} is on no branch, and is not included.`);
  const [stash] = await repository.resolveCommits('refs/stash');
  if (stash !== undefined) reasons.push('the stash is not included.');
  const paths = diffFiles(tip === undefined ? new Map() : await repository.readFiles(tip), current).map(
    ({ path }) => path,
  );
  const remainder = paths.length > MAX_NAMED_PATHS ? ` and ${paths.length - MAX_NAMED_PATHS} more` : '';
  if (paths.length > 0)
    reasons.push(
      `uncommitted edits are not included: ${paths.slice(0, MAX_NAMED_PATHS).join(', ')}${remainder}.`,
    );
  for (const worktree of await checkout.listLinkedWorktrees())
    reasons.push(`uncommitted edits in the worktree ${worktree}, if any, are not included.`);
  return reasons;
}

function describeError(error: unknown): string {
  return error instanceof GroundworkError ? error.message : getRootMessage(error);
}
