import { requireConsent } from '@groundwork/calls';
import { GroundworkError, type Input, type Output } from '@groundwork/contracts';
import { type CallContext, Handles, SETTINGS } from '@groundwork/host';
import {
  createProject,
  deleteProject,
  getProjectStatus,
  listProjects,
  MAX_LISTED_PATHS,
  pocRunner,
  type ProjectSummary,
  testProject,
  unlockTest,
} from '@groundwork/poc-runner/contract';
import { Controller, Inject } from '@nestjs/common';
import { checkWrangler } from './deploy/wrangler';
import { parseProjectPath } from './files/project-path';
import { fetchDiscoveryPlan, linkProjectToDiscovery } from './from-discovery';
import { Iterations } from './iteration/iterations';
import { isLocked, unlockPath } from './iteration/locks';
import { SandboxRunner } from './iteration/sandbox-runner';
import { toProjectSummary } from './projects/project-record';
import { Projects } from './projects/projects';
import { chooseTemplate } from './runs/choose-template';
import { checkModel } from './runs/require-model';
import { RunJobs } from './runs/run-jobs';
import type { Settings } from './settings';

const MAX_INSTRUCTIONS_LENGTH = 8000;

const FILTERS: Record<Input<typeof listProjects>['filter'], (project: ProjectSummary) => unknown> = {
  all: () => true,
  local: ({ repository, deployment }) => !repository && !deployment,
  published: ({ repository }) => repository,
  deployed: ({ deployment }) => deployment,
};

@Controller()
export class ProjectsController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(Projects) private readonly projects: Projects,
    @Inject(Iterations) private readonly iterations: Iterations,
    @Inject(SandboxRunner) private readonly sandboxRunner: SandboxRunner,
    @Inject(RunJobs) private readonly runs: RunJobs,
  ) {}

  @Handles(createProject)
  async create(
    request: Input<typeof createProject>,
    context: CallContext,
  ): Promise<Output<typeof createProject>> {
    const { discovery } = request;
    const plan = discovery === undefined ? undefined : await fetchDiscoveryPlan(discovery, context);
    const template = request.template ?? (plan && chooseTemplate(plan));
    const project = await this.projects.create(
      context.caller,
      { ...request, template },
      context.signal,
      plan,
    );
    const { record, checkout, current } = await project.takeSnapshot();
    if (discovery !== undefined) await linkProjectToDiscovery(discovery, record, context);
    const instructions = current.get('AGENTS.md')?.content.toString().slice(0, MAX_INSTRUCTIONS_LENGTH);
    const files = [...current.keys()].slice(0, MAX_LISTED_PATHS);
    return { ...toProjectSummary(record), path: checkout.directory.root, files, instructions };
  }

  @Handles(listProjects)
  async list(
    { filter }: Input<typeof listProjects>,
    { caller }: CallContext,
  ): Promise<Output<typeof listProjects>> {
    const summaries = (await this.projects.list(caller)).map((record) =>
      this.runs.withRunStatus(record.id, toProjectSummary(record)),
    );
    const projects = (await Promise.all(summaries)).filter(FILTERS[filter]);
    return { projects, total: projects.length };
  }

  @Handles(getProjectStatus)
  async getStatus(
    { name }: Input<typeof getProjectStatus>,
    { caller }: CallContext,
  ): Promise<Output<typeof getProjectStatus>> {
    const project = await this.projects.open(caller, name);
    return this.runs.withRunStatus(project.key.id, await project.getStatus());
  }

  @Handles(testProject)
  async test(
    { name, files, summary }: Input<typeof testProject>,
    { caller, signal, progress }: CallContext,
  ): Promise<Output<typeof testProject>> {
    let stepCount = 0;
    const onStep = (message: string): void => progress({ progress: ++stepCount, message });
    return this.iterations.run(await this.projects.open(caller, name), files, { summary, signal, onStep });
  }

  @Handles(unlockTest)
  async unlock(
    { name, path: rawPath }: Input<typeof unlockTest>,
    { caller, ask }: CallContext,
  ): Promise<Output<typeof unlockTest>> {
    const project = await this.projects.open(caller, name);
    const path = parseProjectPath(rawPath);
    const record = await project.getBranchRecord();
    if (record.unlocked.includes(path)) return { name, path };
    if (!isLocked(record, path)) {
      throw new GroundworkError({
        code: 'VALIDATION_ERROR',
        message: `${path} is not locked.`,
        suggestion: 'get_project_status lists the locked files.',
      });
    }
    const message = `${path} in ${name} is locked, so that the tests cannot be bent to fit the code. Once unlocked, it can be changed or deleted.`;
    await requireConsent(ask, message, 'Unlock it', `groundwork project unlock ${name} ${path}`);
    // The stored locks may belong to another branch. The lock is removed on the branch that commits the
    // change.
    await project.update((latest) => ({ ...latest, unlocked: unlockPath(latest, path).unlocked }));
    return { name, path };
  }

  @Handles(deleteProject)
  async delete(
    { name }: Input<typeof deleteProject>,
    { caller, ask, signal }: CallContext,
  ): Promise<Output<typeof deleteProject>> {
    const project = await this.projects.openForDeletion(caller, name);
    const { folder: directory } = await project.getRecord();
    const deletedData =
      directory === undefined
        ? 'its history and its directory'
        : `its history in Groundwork. ${directory} stays`;
    const message = `This deletes ${name}, with ${deletedData}. What has been published or deployed stays.`;
    await requireConsent(ask, message, 'Delete it', `groundwork project delete ${name}`);
    return { name, keptFolder: await project.delete(signal) };
  }

  @Handles(pocRunner.health)
  async health(): Promise<Output<typeof pocRunner.health>> {
    return {
      checks: [
        await this.sandboxRunner.sandbox.checkHealth(),
        checkModel(this.settings),
        checkWrangler(this.settings),
      ],
    };
  }
}
