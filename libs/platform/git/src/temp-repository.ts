import { withTempDirectory } from '@groundwork/files';
import { Git, type GitEnv } from './git';
import { Repository } from './repository';

/** Calls `callback` with an empty repository in a temporary directory, and then removes the directory. */
export function withTempRepository<T>(
  env: GitEnv,
  callback: (repository: Repository) => Promise<T>,
): Promise<T> {
  return withTempDirectory(async (directory) =>
    callback(await new Repository(new Git(env), directory).init()),
  );
}
