import { randomUUID } from 'node:crypto';
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { GroundworkError } from '@groundwork/contracts';
import type { Repository } from '@groundwork/git';
import {
  createNonFastForwardError,
  type GitHubTarget,
  preparePush,
  pushHistory,
  stagePart,
} from '@groundwork/github-adapter/contract';
import type { CallContract } from '@groundwork/host';

export interface PushResult {
  /** The repository's web address. */
  readonly url: string;
  /** False when the branch was at the commit already. */
  readonly moved: boolean;
}

/**
 * Fast-forwards a branch to `commit`, a full id, through github-adapter, which holds the token. Only what the
 * branch lacks is sent. It can be repeated after any failure. The caller checks the history for secrets first.
 */
export async function pushToGitHub(
  repository: Repository,
  commit: string,
  { owner, repo, branch }: GitHubTarget,
  call: CallContract,
): Promise<PushResult> {
  const target = { owner, repo, branch };
  const { url, head, partBytes, bundleBytes } = await call(preparePush, target);
  if (head === commit) return { url, moved: false };
  if (head !== undefined && !(await repository.isAncestor(head, commit)))
    throw createNonFastForwardError(url, branch);

  let remainingBytes = await createBundle(repository, head, commit);
  if (remainingBytes.length > bundleBytes) {
    throw new GroundworkError({
      code: 'TOO_LARGE',
      message: `The history to push is over the limit of ${bundleBytes.toLocaleString('en')} bytes.`,
      suggestion: 'Push it with git yourself, or raise store.blobBytes in config.yaml.',
    });
  }
  const parts: string[] = [];
  for (; remainingBytes.length > partBytes; remainingBytes = remainingBytes.subarray(partBytes))
    parts.push((await call(stagePart, { base64: remainingBytes.toString('base64', 0, partBytes) })).part);
  await call(pushHistory, { ...target, commit, parts, base64: remainingBytes.toString('base64') });
  return { url, moved: true };
}

async function createBundle(
  repository: Repository,
  base: string | undefined,
  commit: string,
): Promise<Buffer> {
  // git bundles only what a reference names.
  const reference = `refs/groundwork/pushing/${randomUUID()}`;
  const file = path.join(repository.directory, '.git', `${path.basename(reference)}.bundle`);
  await repository.run(['update-ref', reference, commit]);
  try {
    await repository.run(['bundle', 'create', '--quiet', file, reference, ...(base ? [`^${base}`] : [])]);
    return await readFile(file);
  } finally {
    await rm(file, { force: true });
    await repository.run(['update-ref', '-d', reference]);
  }
}
