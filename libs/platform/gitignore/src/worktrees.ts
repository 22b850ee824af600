import { existsSync } from 'node:fs';
import path from 'node:path';
import { isWithin, resolveRealDirectory } from '@groundwork/files';
import { type GitDirectory, locateGitDirectory } from './git-directory';

/**
 * Whether `directory` is a linked worktree that duplicates another checkout, either around it or under `root`.
 * A submodule is not, and neither is the only checkout of a repository.
 */
export function isOtherWorktree(directory: string, root: string): boolean {
  if (path.relative(root, directory) === '') return false;
  const { gitDir, commonDir } = locateGitDirectory(directory);
  // The pointer dangles after "git worktree prune", and in a checkout that was moved or mounted elsewhere.
  const isDangling = path.basename(path.dirname(gitDir)) === 'worktrees' && !existsSync(gitDir);
  if (gitDir === commonDir && !isDangling) return false;
  if (hasCheckout(commonDir) && isWithin(root, resolveRealDirectory(commonDir) ?? commonDir)) return true;
  return findEnclosingRepositories(directory).some(
    (outer) =>
      hasCheckout(outer.gitDir) &&
      (isDangling || existsSync(path.join(outer.commonDir, 'worktrees', path.basename(gitDir)))),
  );
}

function hasCheckout(gitDirectory: string): boolean {
  return existsSync(path.join(gitDirectory, 'index'));
}

function findEnclosingRepositories(directory: string): GitDirectory[] {
  const parent = path.dirname(directory);
  return parent === directory ? [] : [locateGitDirectory(parent), ...findEnclosingRepositories(parent)];
}
