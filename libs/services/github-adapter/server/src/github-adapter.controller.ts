import type { Input, Output } from '@groundwork/contracts';
import {
  createPublishRepository,
  createRepository,
  githubAdapter,
  preparePush,
  pushFiles,
  pushHistory,
  stagePart,
} from '@groundwork/github-adapter/contract';
import { type CallContext, Handles, SETTINGS } from '@groundwork/host';
import { Controller, Inject } from '@nestjs/common';
import { checkAccount } from './account';
import { commitFiles } from './commit-files';
import { createGitHubRepository } from './create-repository';
import { GitHubServer } from './github-server';
import { HostedRepository } from './hosted-repository';
import { pushBundle } from './push-bundle';
import type { Settings } from './settings';
import { StagedParts } from './staged-parts';

@Controller()
export class GitHubAdapterController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(GitHubServer) private readonly server: GitHubServer,
    @Inject(StagedParts) private readonly parts: StagedParts,
  ) {}

  @Handles(createRepository)
  create(input: Input<typeof createRepository>, call: CallContext): Promise<Output<typeof createRepository>> {
    return createGitHubRepository(input, this.server, this.settings, call);
  }

  @Handles(createPublishRepository)
  createForPublishing(
    input: Input<typeof createPublishRepository>,
    call: CallContext,
  ): Promise<Output<typeof createPublishRepository>> {
    return this.create(input, call);
  }

  @Handles(pushFiles)
  pushFiles(input: Input<typeof pushFiles>, call: CallContext): Promise<Output<typeof pushFiles>> {
    return commitFiles(input, this.server, new HostedRepository(input, this.settings, call.signal), call);
  }

  @Handles(preparePush)
  async prepare(
    target: Input<typeof preparePush>,
    { signal }: CallContext,
  ): Promise<Output<typeof preparePush>> {
    const repository = new HostedRepository(target, this.settings, signal);
    return { url: repository.url, head: await repository.getHead(target.branch), ...this.parts.limits };
  }

  @Handles(stagePart)
  async stage(
    { base64 }: Input<typeof stagePart>,
    { caller }: CallContext,
  ): Promise<Output<typeof stagePart>> {
    return { part: await this.parts.add(caller.id, Buffer.from(base64, 'base64')) };
  }

  @Handles(pushHistory)
  async pushHistory(
    { parts, base64, ...push }: Input<typeof pushHistory>,
    { caller, signal }: CallContext,
  ): Promise<Output<typeof pushHistory>> {
    const bundle = Buffer.concat([
      ...(await this.parts.readAndDelete(caller.id, parts)),
      Buffer.from(base64, 'base64'),
    ]);
    await pushBundle(bundle, push, new HostedRepository(push, this.settings, signal));
    return {};
  }

  @Handles(githubAdapter.health)
  health(): Output<typeof githubAdapter.health> {
    return { checks: [checkAccount(this.settings)] };
  }
}
