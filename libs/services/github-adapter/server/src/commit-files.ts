import { GroundworkError, type Input, type Output } from '@groundwork/contracts';
import { computeBlobId } from '@groundwork/git';
import type { pushFiles } from '@groundwork/github-adapter/contract';
import type { CallContext } from '@groundwork/host';
import { findLeaks, isSecretFile } from '@groundwork/secrets';
import * as z from 'zod';
import { commitKeepingModes } from './commit-keeping-modes';
import type { GitHubServer } from './github-server';
import type { HostedRepository } from './hosted-repository';
import { writeWithVerification } from './verified-write';

type Push = Input<typeof pushFiles>;

const NewHead = z
  .object({ object: z.object({ sha: z.string().regex(/^[\da-f]+$/) }) })
  .transform(({ object }) => object.sha);

export async function commitFiles(
  push: Push,
  server: GitHubServer,
  repository: HostedRepository,
  call: CallContext,
): Promise<Output<typeof pushFiles>> {
  rejectSecrets(push);
  const branch = push.branch ?? (await repository.getDefaultBranch());
  const subject = `repository ${push.owner}/${push.repo}`;
  const commit =
    (await commitKeepingModes(push, branch, repository)) ??
    (await writeWithVerification(
      () =>
        server.call({ name: 'push_files', arguments: { ...push, branch }, reply: NewHead, subject }, call),
      async () => {
        const head = await repository.getHead(branch);
        return head !== undefined && (await containsFiles(repository, head, push.files)) ? head : undefined;
      },
    ));
  return { branch, commit, url: `${repository.url}/commit/${commit}`, files: push.files.length };
}

function rejectSecrets({ files, message }: Push): void {
  const secretFile = files.find(({ path }) => isSecretFile(path));
  if (secretFile) {
    throw new GroundworkError({
      code: 'FORBIDDEN',
      message: `${secretFile.path} is the name of a file for secrets, so nothing was pushed.`,
      suggestion: 'Omit the file. If it contains no secret, push it with git.',
    });
  }
  for (const { path, content } of [...files, { path: 'The commit message', content: message }]) {
    const [secret] = findLeaks(content, path);
    if (!secret) continue;
    const line = content.slice(0, secret.start).split('\n').length;
    throw new GroundworkError({
      code: 'FORBIDDEN',
      message: `${path} holds a secret on line ${line} (${secret.kind}), so nothing was pushed.`,
      suggestion: 'Remove the secret, and read it from an environment variable.',
    });
  }
}

/** Compares blob ids, so that no file content is fetched. */
async function containsFiles(
  repository: HostedRepository,
  commit: string,
  files: Push['files'],
): Promise<boolean> {
  const listing = await repository.withClone(async (clone) => {
    await repository.fetch(clone, [commit], '--filter=blob:none');
    return clone.run(['ls-tree', '-r', '-z', commit]);
  });
  const entries = new Set(listing.split('\0').map((entry) => entry.replace(/^\d+ /, '')));
  return files.every(({ path, content }) =>
    entries.has(`blob ${computeBlobId(Buffer.from(content))}\t${path}`),
  );
}
