import path from 'node:path';
import { enforceLimit } from '@groundwork/config';
import { listDecisions } from '@groundwork/context-enricher/contract';
import type { Input, Output } from '@groundwork/contracts';
import { type CallContext, Handles, SETTINGS } from '@groundwork/host';
import { Controller, Inject } from '@nestjs/common';
import { resolveProject } from '../research/project';
import type { Settings } from '../settings';
import { buildDecisionList } from './decision-list';
import { Decisions } from './decisions';

@Controller()
export class DecisionsController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(Decisions) private readonly decisions: Decisions,
  ) {}

  @Handles(listDecisions)
  async list(
    request: Input<typeof listDecisions>,
    { caller }: CallContext,
  ): Promise<Output<typeof listDecisions>> {
    const { file = '', status = '' } = request;
    enforceLimit(this.settings.limits, 'queryCharacters', file.length + status.length);
    const { root, adrDirectory } = resolveProject(this.settings, caller, listDecisions, request.project);
    const graph = await this.decisions.getGraph({ root, adrDirectory: request.adrDirectory ?? adrDirectory });
    // Agents often pass an absolute path.
    return buildDecisionList(
      graph,
      caller.local && path.isAbsolute(file) ? { ...request, file: path.relative(root, file) } : request,
    );
  }
}
