import { existsSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { GroundworkError } from '@groundwork/contracts';
import { isRootOrHome, resolvePath } from '@groundwork/files';

/** Returns the real path of `namedProject`, or else the nearest of `projectRoots` above `cwd`, or else `cwd`. */
export function findProject(
  cwd: string,
  namedProject: string | undefined,
  projectRoots: readonly string[],
): string | undefined {
  const directory = resolvePath(cwd, namedProject ?? '.');
  if (!existsSync(directory) || !statSync(directory).isDirectory()) {
    throw new GroundworkError({
      code: 'PROJECT_NOT_FOUND',
      message: `The project ${directory} is not a directory.`,
      suggestion: 'Correct --project or GROUNDWORK_PROJECT.',
    });
  }
  const realPath = realpathSync(directory);
  if (namedProject !== undefined) return realPath;
  return isRootOrHome(realPath) ? undefined : (findEnclosingRoot(realPath, projectRoots) ?? realPath);
}

/** Searches `directory` and its ancestors, and stops at the root of the git repository. */
function findEnclosingRoot(directory: string, projectRoots: readonly string[]): string | undefined {
  if (isRootOrHome(directory)) return undefined;
  if (projectRoots.includes(directory)) return directory;
  return existsSync(path.join(directory, '.git'))
    ? undefined
    : findEnclosingRoot(path.dirname(directory), projectRoots);
}
