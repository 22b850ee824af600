import { getPermissions } from '@groundwork/access';
import { enforceLimit } from '@groundwork/config';
import {
  contextEnricher,
  inspectEnvironment,
  research,
  searchWeb,
} from '@groundwork/context-enricher/contract';
import type { Input, Output } from '@groundwork/contracts';
import { type CallContext, Handles, SETTINGS } from '@groundwork/host';
import { Controller, Inject } from '@nestjs/common';
import { resolveDecisionDirectory } from '../decisions/decision-directory';
import type { Settings } from '../settings';
import { answerQuestion } from './answer-question';
import { checkSources } from './check-sources';
import { checkNamedProjects, resolveProject } from './project';
import { type Source, SOURCES } from './source';

/** A caller needs permission for a source's tool, so that research reveals no more than that tool would. */
const SOURCE_TOOLS = { files: research, graph: research, environment: inspectEnvironment, web: searchWeb };

@Controller()
export class ResearchController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(SOURCES) private readonly sources: readonly Source[],
  ) {}

  @Handles(research)
  research(
    { project: requestedProject, adrDirectory, ...request }: Input<typeof research>,
    context: CallContext,
  ): Promise<Output<typeof research>> {
    const { settings } = this;
    const permissions = getPermissions(context.caller, settings);
    const sources = this.sources.filter(({ name }) => permissions.allows({ tool: SOURCE_TOOLS[name].name }));
    enforceLimit(settings.limits, 'queryCharacters', request.question.length);
    const project = resolveProject(settings, context.caller, research, requestedProject);
    // An invalid argument fails the call. An invalid setting fails only the graph, because the caller cannot
    // correct it.
    const directory =
      adrDirectory === undefined
        ? project.adrDirectory
        : resolveDecisionDirectory(project.root, adrDirectory);
    return answerQuestion(
      { ...request, root: project.root, adrDirectory: directory },
      sources,
      settings,
      context,
    );
  }

  @Handles(contextEnricher.health)
  async health(_input: unknown, context: CallContext): Promise<Output<typeof contextEnricher.health>> {
    const sources = await checkSources(this.sources, this.settings.limits, context);
    return { checks: [...sources, ...checkNamedProjects(this.settings, context.caller)] };
  }
}
