import type { Input, Output } from '@groundwork/contracts';
import { type CallContext, Handles, SETTINGS } from '@groundwork/host';
import { publishProject } from '@groundwork/poc-runner/contract';
import { Controller, Inject } from '@nestjs/common';
import { Projects } from '../projects/projects';
import type { Settings } from '../settings';
import { publishHistory } from './publish';

@Controller()
export class PublishController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(Projects) private readonly projects: Projects,
  ) {}

  @Handles(publishProject)
  async publish(
    request: Input<typeof publishProject>,
    context: CallContext,
  ): Promise<Output<typeof publishProject>> {
    const project = await this.projects.open(context.caller, request.name);
    return project.runExclusive(
      () => publishHistory(project, request, this.settings, context),
      context.signal,
    );
  }
}
