import type { Input } from '@groundwork/contracts';
import type { Change } from '@groundwork/git';
import type { pushFiles } from '@groundwork/github-adapter/contract';
import type { HostedRepository } from './hosted-repository';
import { pushCommit } from './push-bundle';

/**
 * GitHub's MCP server clears the executable bit of a file that it replaces, so such a commit is made with git.
 * Returns undefined, and writes nothing, when none of `files` replaces an executable file.
 */
export async function commitKeepingModes(
  { files, message }: Input<typeof pushFiles>,
  branch: string,
  repository: HostedRepository,
): Promise<string | undefined> {
  const parent =
    (await repository.getHead(branch)) ?? (await repository.getHead(await repository.getDefaultBranch()));
  if (parent === undefined) return undefined;
  return repository.withClone(async (clone) => {
    await repository.fetch(clone, [parent], '--filter=blob:none');
    const listing = await clone.run(['ls-tree', '-r', '-z', parent]);
    const executables = new Set(listing.split('\0').map((entry) => /^100755 [^\t]+\t(.+)/s.exec(entry)?.[1]));
    if (!files.some(({ path }) => executables.has(path))) return undefined;
    const changes = files.map(({ path, content }): Change => ({
      path,
      before: undefined,
      after: { kind: executables.has(path) ? 'executable' : 'plain', content: Buffer.from(content) },
    }));
    const commit = await clone.commit({ message, parents: [parent], changes });
    // A thin pack would need the previous blobs, which were not fetched.
    await pushCommit({ branch, commit }, clone, repository, '--no-thin');
    return commit;
  });
}
