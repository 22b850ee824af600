import type { Input, Output } from '@groundwork/contracts';
import type { createRepository } from '@groundwork/github-adapter/contract';
import type { CallContext } from '@groundwork/host';
import * as z from 'zod';
import type { GitHubServer } from './github-server';
import { HostedRepository } from './hosted-repository';
import type { Settings } from './settings';
import { writeWithVerification } from './verified-write';

const CurrentUser = z.object({ login: z.string().regex(/^[\w-]+$/) });
const CreatedRepository = z.object({ id: z.string(), url: z.url() });

export async function createGitHubRepository(
  input: Input<typeof createRepository>,
  server: GitHubServer,
  settings: Settings,
  call: CallContext,
): Promise<Output<typeof createRepository>> {
  const owner =
    input.organization ??
    (await server.call({ name: 'get_me', arguments: {}, reply: CurrentUser, subject: 'user' }, call)).login;
  const repository = new HostedRepository({ owner, repo: input.name }, settings, call.signal);
  // A repository found after a timeout was created by this call only if it did not exist before.
  const existed = await repository.exists().catch(() => true);
  const subject = `organization ${owner}`;
  const { url } = await writeWithVerification<{ url: string }>(
    () =>
      server.call({ name: 'create_repository', arguments: input, reply: CreatedRepository, subject }, call),
    async () => (!existed && (await repository.exists()) ? { url: repository.url } : undefined),
  );
  return { owner, repo: input.name, url, cloneUrl: repository.cloneUrl, private: input.private };
}
