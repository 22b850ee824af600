import { DEFAULT_PROJECT, getPermissions } from '@groundwork/access';
import type { Caller } from '@groundwork/calls';
import { enforceLimit, getCurrentProject } from '@groundwork/config';
import { type CapabilityName, inspectEnvironment } from '@groundwork/context-enricher/contract';
import type { Input, Output } from '@groundwork/contracts';
import { type CallContext, Handles, SETTINGS } from '@groundwork/host';
import { Controller, Inject } from '@nestjs/common';
import { resolveProject } from '../research/project';
import type { Settings } from '../settings';
import { Inspector } from './inspector';
import { EnvironmentQuery } from './relevance';

type Inspection = Output<typeof inspectEnvironment>;

@Controller()
export class EnvironmentController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(Inspector) private readonly inspector: Inspector,
  ) {}

  @Handles(inspectEnvironment)
  async inspect(
    { question: text = '', capabilities: chosen, project, limit, fresh }: Input<typeof inspectEnvironment>,
    { caller, signal }: CallContext,
  ): Promise<Inspection> {
    enforceLimit(this.settings.limits, 'queryCharacters', text.length);
    const question = new EnvironmentQuery(text);
    const { enabled } = this.inspector;
    const relevant = text ? question.selectCapabilities(enabled, { direct: true }) : enabled;
    const { reports, skipped } = await this.inspector.inspect(
      chosen ? enabled.filter(({ name }) => chosen.includes(name)) : relevant,
      {
        question,
        project: this.getDirectory(project, caller),
        chosen: chosen !== undefined,
        fresh,
        signal,
      },
    );
    const answered = new Set([...reports, ...skipped].map(({ capability }) => capability));
    const expected = chosen ?? (answered.size === 0 ? relevant.map(({ name }) => name) : []);
    const missing = [...new Set(expected)]
      .filter((name) => !answered.has(name))
      .map((name) => this.describeMissing(name));
    const message =
      expected.length === 0 && answered.size === 0
        ? 'The question is about no enabled capability. Name one in capabilities, or omit question.'
        : 'No capability could be queried, so this result does not show what is running.';
    return {
      reports: reports.map((report) => ({ ...report, facts: report.facts.slice(0, limit) })),
      skipped: [...skipped, ...missing],
      ...(reports.length === 0 && { message }),
    };
  }

  /** Inspection works without a project, so a default project that the caller may not read is omitted. */
  private getDirectory(project: string | undefined, caller: Caller): string | undefined {
    if (project !== undefined) return resolveProject(this.settings, caller, inspectEnvironment, project).root;
    const permission = { tool: inspectEnvironment.name, project: DEFAULT_PROJECT };
    return getPermissions(caller, this.settings).allows(permission)
      ? getCurrentProject(this.settings)
      : undefined;
  }

  private describeMissing(capability: CapabilityName): Inspection['skipped'][number] {
    const [message, suggestion] = this.settings.environment.capabilities.includes(capability)
      ? [
          'was not found',
          'The capability needs a context and its executable on PATH, outside the project. Ansible needs an inventory.',
        ]
      : ['is turned off', `Add ${capability} to environment.capabilities in config.yaml.`];
    return { capability, code: 'NOT_CONFIGURED', message: `${capability} ${message}.`, suggestion };
  }
}
