import { isDeepStrictEqual } from 'node:util';
import { getPermissions } from '@groundwork/access';
import { GroundworkError, type Input } from '@groundwork/contracts';
import { type CallContext, Handles, SETTINGS } from '@groundwork/host';
import {
  cancelRun,
  createProject,
  publishProject,
  runPoc,
  type RunResult,
} from '@groundwork/poc-runner/contract';
import { Controller, Inject } from '@nestjs/common';
import { linkProjectToDiscovery, withDiscoveryPlan } from '../from-discovery';
import { SandboxRunner } from '../iteration/sandbox-runner';
import type { Project } from '../projects/project';
import { Projects } from '../projects/projects';
import type { Settings } from '../settings';
import { chooseTemplate } from './choose-template';
import { requireModel } from './require-model';
import { RunJobs } from './run-jobs';
import { resolveDestination } from './run-publisher';
import { type Brief, createRunRecord, formatBrief, type RunRecord } from './run-record';
import { createNoRunError, toRunResult } from './run-result';

/** Below the 60 s request timeout of MCP clients. */
const DEFAULT_WAIT_SECONDS = 40;
/** The fraction of a call's timeout that it may wait, so that it returns a result instead of TIMEOUT. */
const MAX_WAIT_FRACTION = 0.9;

type RunRequest = Input<typeof runPoc>;

@Controller()
export class RunsController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(Projects) private readonly projects: Projects,
    @Inject(SandboxRunner) private readonly sandboxRunner: SandboxRunner,
    @Inject(RunJobs) private readonly jobs: RunJobs,
  ) {}

  @Handles(runPoc)
  async run(request: RunRequest, context: CallContext): Promise<RunResult> {
    const deadlineMs = computeDeadline(
      request.waitSeconds ?? DEFAULT_WAIT_SECONDS,
      this.settings.limits.iterationSeconds,
    );
    const publish = resolveDestination(request, context.caller, this.settings);
    this.requirePublishPermission(publish, context);
    const brief = this.extractBrief(await withDiscoveryPlan(request, context));
    const isNew = brief && !(await this.projects.find(context.caller, request.name));
    const steps = isNew ? [{ number: 1, text: await this.create(request, brief, context) }] : [];
    const project = await this.projects.open(context.caller, request.name);
    await this.startOrResume(project, request, { brief, publish, steps }, context);
    if (request.discovery !== undefined)
      await linkProjectToDiscovery(request.discovery, await project.getRecord(), context);

    let lastReportedStep = 0;
    const reportSteps = ({ steps }: RunRecord): void => {
      for (const { number, text } of steps.filter((step) => step.number > lastReportedStep))
        context.progress({ progress: (lastReportedStep = number), message: text });
    };
    return toRunResult(
      await this.jobs.follow(project, deadlineMs, context.signal, reportSteps),
      this.settings,
    );
  }

  @Handles(cancelRun)
  async cancel({ name }: Input<typeof cancelRun>, { caller, signal }: CallContext): Promise<RunResult> {
    const deadlineMs = computeDeadline(DEFAULT_WAIT_SECONDS, this.settings.limits.repositorySeconds);
    const project = await this.projects.open(caller, name);
    await this.jobs.cancel(project);
    return toRunResult(await this.jobs.follow(project, deadlineMs, signal), this.settings);
  }

  private extractBrief({ goal, plan }: RunRequest): Brief | undefined {
    if (goal === undefined && plan === undefined) return undefined;
    const brief = { ...(goal && { goal }), ...(plan && { plan }) };
    const { planCharacters } = this.settings.runs;
    if (formatBrief(brief).length <= planCharacters) return brief;
    throw new GroundworkError({
      code: 'TOO_LARGE',
      message: `The goal and plan are longer than ${planCharacters} characters.`,
      suggestion: 'Shorten them, or raise runs.planCharacters in config.yaml.',
    });
  }

  /**
   * Creates the project and returns the text of the run's first step, which suggests a similar name in case
   * of a typo.
   */
  private async create(request: RunRequest, brief: Brief, context: CallContext): Promise<string> {
    const { name } = request;
    await this.requirePrerequisites(context);
    const { template, path } = await context.call(createProject, {
      name,
      discovery: request.discovery,
      template: request.template ?? chooseTemplate(formatBrief(brief)),
    });
    return `Created ${name} from ${template}, in ${path}.${await this.projects.suggestSimilarName(context.caller, name)}`;
  }

  /**
   * A request with only `name` never starts a run, so a polling client cannot undo a cancellation or reset a
   * budget.
   */
  private async startOrResume(
    project: Project,
    request: RunRequest,
    {
      brief,
      publish: requestedPublish,
      steps,
    }: Partial<Pick<RunRecord, 'brief' | 'publish'>> & Pick<RunRecord, 'steps'>,
    context: CallContext,
  ): Promise<void> {
    const { run: lastRun, record } = await this.jobs.getState(project);
    if (request.template !== undefined && request.template !== record.template)
      throw createTemplateMismatchError(record.name, record.template);
    const previousRun = !brief || isDeepStrictEqual(brief, lastRun?.brief) ? lastRun : undefined;
    if (previousRun?.status === 'running') return;
    if (previousRun?.status === 'paused') {
      await this.requirePrerequisites(context);
      await this.jobs.resume(project, context.origin);
      return;
    }
    if (previousRun && !request.resume && (!brief || previousRun.status === 'success')) return;

    const effectiveBrief = brief ?? previousRun?.brief;
    if (!effectiveBrief) throw createNoRunError(request.name);
    await this.requirePrerequisites(context);
    const publish = request.publish === false ? undefined : (requestedPublish ?? previousRun?.publish);
    this.requirePublishPermission(publish, context);
    const maxIterations = Math.min(request.maxIterations ?? Infinity, this.settings.runs.iterations);
    if (
      await this.jobs.start(project, context.origin, {
        ...createRunRecord({ brief: effectiveBrief, maxIterations, publish }, previousRun),
        steps,
      })
    )
      return;
    if (!isDeepStrictEqual((await this.jobs.getState(project)).run?.brief, effectiveBrief))
      throw createRunConflictError(request.name);
  }

  private requirePublishPermission(publish: RunRecord['publish'], { caller }: CallContext): void {
    if (publish) getPermissions(caller, this.settings).require({ tool: publishProject.name });
  }

  /** Called first, so that a run that cannot start creates no project and spends no tokens. */
  private async requirePrerequisites({ caller }: CallContext): Promise<void> {
    requireModel(this.settings);
    await this.jobs.requireRunSlot(caller);
    await this.sandboxRunner.sandbox.requireAvailable();
  }
}

function computeDeadline(waitSeconds: number, limitSeconds: number): number {
  return performance.now() + Math.min(waitSeconds, limitSeconds * MAX_WAIT_FRACTION) * 1000;
}

function createRunConflictError(name: string): GroundworkError {
  return new GroundworkError({
    code: 'ALREADY_EXISTS',
    message: `${name} has an unfinished run with another goal.`,
    suggestion: 'Call run_poc with only the name to continue that run, or stop it with cancel_run.',
  });
}

function createTemplateMismatchError(name: string, template: string): GroundworkError {
  return new GroundworkError({
    code: 'ALREADY_EXISTS',
    message: `You have a project "${name}" already, from the template ${template}.`,
    suggestion: 'Choose another name, or omit template to work on that project.',
  });
}
