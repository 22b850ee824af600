import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { GroundworkError } from '@groundwork/contracts';
import type { Repository } from '@groundwork/git';
import { createNonFastForwardError } from '@groundwork/github-adapter/contract';
import { createForbiddenError, UnknownOutcomeError } from './errors';
import type { HostedRepository } from './hosted-repository';
import { writeWithVerification } from './verified-write';

interface PushTarget {
  readonly branch: string;
  readonly commit: string;
}

/**
 * The commit id determines every byte and mode of the tree, so the published content equals the bundled
 * content.
 */
export function pushBundle(bundle: Buffer, push: PushTarget, repository: HostedRepository): Promise<void> {
  return repository.withClone(async (clone) => {
    const prerequisites = parsePrerequisites(bundle);
    if (prerequisites.length > 0) await repository.fetch(clone, prerequisites);
    await unbundle(bundle, push.commit, clone);
    await pushCommit(push, clone, repository);
  });
}

/** Fast-forwards the branch to a commit of `clone`. `options` are for `git push`. */
export async function pushCommit(
  push: PushTarget,
  clone: Repository,
  repository: HostedRepository,
  ...options: string[]
): Promise<void> {
  await writeWithVerification(
    () => moveBranch(push, clone, repository, options),
    async () => ((await repository.getHead(push.branch)) === push.commit ? true : undefined),
  );
}

/** Returns the commits that `bundle` depends on but omits, because the remote has them. */
function parsePrerequisites(bundle: Buffer): string[] {
  const header = bundle.toString('latin1', 0, bundle.indexOf('\n\n'));
  return header.split('\n').flatMap((line) => /^-([\da-f]{40})\b/.exec(line)?.[1] ?? []);
}

async function unbundle(bundle: Buffer, commit: string, clone: Repository): Promise<void> {
  const file = path.join(clone.directory, 'history.bundle');
  await writeFile(file, bundle);
  const { exitCode, stdout } = await clone.tryRun(['bundle', 'unbundle', file]);
  if (exitCode === 0 && stdout.includes(commit)) return;
  throw new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: `The received data is not a complete git bundle of ${commit}, so nothing was pushed.`,
    suggestion: 'Publish again.',
  });
}

async function moveBranch(
  { branch, commit }: PushTarget,
  clone: Repository,
  repository: HostedRepository,
  options: readonly string[],
): Promise<true> {
  const result = await repository.runGit(
    clone,
    ['push', '--porcelain', ...options],
    [`${commit}:refs/heads/${branch}`],
  );
  if (result.exitCode === 0) return true;
  const pushStatus = /^!\t\S+\t\[([a-z ]+)\]/m.exec(result.stdout.toString())?.[1];
  // curl retries a request after a dropped connection, and the remote rejects the retry if the first request
  // succeeded.
  if (pushStatus === 'remote rejected' && (await repository.getHead(branch)) === commit) return true;
  if (pushStatus === 'rejected') throw createNonFastForwardError(repository.url, branch);
  if (pushStatus === 'remote rejected')
    throw new GroundworkError(
      createForbiddenError(`GitHub declined the push to ${branch}. ${result.stderr}`),
    );
  // Throws a more specific error if the token or the repository caused the failure.
  await repository.getHead(branch);
  throw new UnknownOutcomeError('UPSTREAM_FAILED', `git push failed: ${result.stderr}`);
}
