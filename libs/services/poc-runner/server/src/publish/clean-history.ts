import { diffFiles, type Repository } from '@groundwork/git';
import { requireUsableDirectory } from '../iteration/locks';
import type { Project, Snapshot } from '../projects/project';
import { requireCompleteContent } from './external-content';
import { listCommits, removeCommits } from './history';
import { createLeakError, findFileLeaks, findLeaksByCommit } from './leaks';

/** Commits the user's edits in the directory, so that the published or deployed files match the directory. */
export async function commitDirectoryEdits(
  project: Project,
): Promise<Pick<Snapshot, 'record' | 'checkout' | 'current' | 'state'>> {
  const snapshot = await project.takeSnapshot();
  const { checkout, committed, current, state } = snapshot;
  const edits = diffFiles(committed, current);
  // Check the locks here, because a later iteration compares with the head and would miss a change committed
  // now.
  requireUsableDirectory(snapshot);
  await requireCompleteContent(snapshot);
  await project.requireHistoryCapacity(snapshot, edits);
  const leaks = edits.flatMap(({ path, after }) => (after ? findFileLeaks(after.content, path) : []));
  if (leaks.length > 0)
    throw createLeakError(leaks, 'Remove the secret, or add the file to .gitignore. Then try again.');
  const record = await project.commit(snapshot, current, '', (latest) => ({
    ...latest,
    unlocked: latest.unlocked.filter((file) => !edits.some(({ path }) => path === file)),
  }));
  return record ? { record, checkout, current, state } : commitDirectoryEdits(project);
}

interface CleanHistoryOptions {
  readonly head: string;
  /** The commit that the target already has. */
  readonly since: string | undefined;
  /** The commits that earlier pushes omitted. */
  readonly skipped: readonly string[];
  readonly maySkip: boolean;
}

/**
 * Returns a commit with the tree of `head` and no secret in its history. Throws FORBIDDEN if that is not
 * possible or not allowed.
 */
export async function cleanHistory(
  repository: Repository,
  { head, since, skipped: previouslySkipped, maySkip }: CleanHistoryOptions,
): Promise<{ commit: string; skipped: string[] }> {
  // `head` may itself be a skipped commit, which cannot be omitted without changing the published tree.
  const commits = await listCommits(repository, head, previouslySkipped.includes(head) ? undefined : since);
  const leaks = await findLeaksByCommit(repository, commits);
  for (const commit of previouslySkipped) if (commit !== head) leaks.delete(commit);
  const headLeaks = leaks.get(head);
  const skipHint = 'publish with skipSecretCommits, which leaves out the commits that hold it.';
  if (headLeaks) {
    const fixHint = headLeaks.some(({ file }) => file !== undefined)
      ? 'Take it out of the file'
      : 'Change any file';
    throw createLeakError(headLeaks, `${fixHint}, in the directory or with test_project. Then ${skipHint}`);
  }
  if (leaks.size > 0 && !maySkip)
    throw createLeakError([...leaks.values()].flat(), `It is only in earlier commits, so ${skipHint}`);
  const skipped = [...previouslySkipped, ...leaks.keys()];
  return { commit: await removeCommits(repository, head, skipped), skipped };
}
