import { type CallPipeline, type Operation, unwrapEnvelope } from '@groundwork/calls';
import { GroundworkError, type Input, type Output } from '@groundwork/contracts';
import { CALL_PIPELINE, type CallContext, Handles, SETTINGS } from '@groundwork/host';
import { deployProject } from '@groundwork/poc-runner/contract';
import { Controller, Inject } from '@nestjs/common';
import { sumFileBytes } from '../files/project-size';
import { SandboxRunner } from '../iteration/sandbox-runner';
import type { Project } from '../projects/project';
import { toProjectSummary } from '../projects/project-record';
import { Projects } from '../projects/projects';
import { commitDirectoryEdits } from '../publish/clean-history';
import type { Settings } from '../settings';
import { bundleWorker } from './bundle-worker';
import { CloudflareAccount } from './cloudflare-account';
import { readWorkerConfig } from './worker-config';
import { findWrangler } from './wrangler';

type DeployRequest = Input<typeof deployProject>;
type DeployResult = Output<typeof deployProject>;

@Controller()
export class DeployController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(CALL_PIPELINE) private readonly pipeline: CallPipeline,
    @Inject(Projects) private readonly projects: Projects,
    @Inject(SandboxRunner) private readonly sandboxRunner: SandboxRunner,
  ) {}

  @Handles(deployProject)
  async deploy(request: DeployRequest, context: CallContext): Promise<DeployResult> {
    const project = await this.projects.open(context.caller, request.name);
    return project.runExclusive(() => this.bundleAndUpload(project, request, context), context.signal);
  }

  private async bundleAndUpload(
    project: Project,
    { dryRun, worker: requestedWorker }: DeployRequest,
    { origin, signal, progress }: CallContext,
  ): Promise<DeployResult> {
    const { sandboxRunner, settings } = this;
    const { record, checkout, current } = dryRun
      ? await project.takeSnapshot()
      : await commitDirectoryEdits(project);
    const { id, name, head: commit } = record;
    const worker = requestedWorker ?? record.worker ?? name.replaceAll('_', '-').replace(/-+$/, '');
    const config = readWorkerConfig(current);
    const wrangler = findWrangler(settings, checkout.directory.root);

    progress({ progress: 1, message: 'Bundling in the sandbox' });
    const upload = await sandboxRunner.withWorkspace(
      sandboxRunner.runtimes.node,
      current,
      { signal },
      (workspace) => bundleWorker(workspace, wrangler, config, worker),
    );
    const bytes = sumFileBytes(upload.files);
    if (dryRun) return { name, worker, dryRun, bytes };

    progress({ progress: 2, message: 'Uploading to Cloudflare' });
    const account = new CloudflareAccount(wrangler, settings.variables, signal);
    // The marker is part of the upload, so the Worker is recognized as this project's even if the response is
    // lost.
    const ownerMarker = `Groundwork project ${id}`;
    const isOwnedByProject = (await account.listVersions(worker))?.some(
      (version) => version.id === record.deployment?.version || version.message.startsWith(ownerMarker),
    );
    if (isOwnedByProject === false) throw createWorkerExistsError(worker);

    // A separate pipeline call, so that `deploy_started` is audited only for an actual upload.
    const uploadOperation: Operation<undefined, { url: string; version: string }> = {
      name: 'upload_worker',
      effect: 'destructive',
      permission: { tool: deployProject.name },
      audit: { before: 'deploy_started' },
      validate: () => undefined,
      dispatch: () => account.deploy(upload, `${ownerMarker}, commit ${commit.slice(0, 12)}`),
    };
    const deployment = {
      ...unwrapEnvelope(await this.pipeline.run(uploadOperation, undefined, { origin })),
      commit,
    };
    await project.update((latest) => ({ ...latest, worker, deployment }));
    return { name, worker, dryRun, bytes, ...deployment, tests: toProjectSummary(record).status };
  }
}

function createWorkerExistsError(worker: string): GroundworkError {
  return new GroundworkError({
    code: 'ALREADY_EXISTS',
    message: `The account has a Worker "${worker}" that this project did not create, and it was left as it is.`,
    suggestion: 'Choose another name with worker (--worker <name>).',
  });
}
