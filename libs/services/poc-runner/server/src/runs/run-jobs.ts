import { setTimeout as sleep } from 'node:timers/promises';
import { isSubjectToAccessRules } from '@groundwork/access';
import type { Caller, RequestContext } from '@groundwork/calls';
import { GroundworkError } from '@groundwork/contracts';
import {
  CONTRACT_CALLER_FACTORY,
  type ContractCallerFactory,
  LOGGER,
  SETTINGS,
  STORE,
  UPSTREAM_CLIENT,
} from '@groundwork/host';
import { type ProjectSummary, RunSummary } from '@groundwork/poc-runner/contract';
import type { Job, JobQueue, Store } from '@groundwork/store';
import type { Logger } from '@groundwork/telemetry';
import type { UpstreamClient } from '@groundwork/upstreams/core';
import { Inject, Injectable } from '@nestjs/common';
import * as z from 'zod';
import { Iterations } from '../iteration/iterations';
import type { Project } from '../projects/project';
import type { ProjectRecord } from '../projects/project-record';
import { Projects } from '../projects/projects';
import type { Settings } from '../settings';
import { type RunDependencies, RunLoop } from './run-loop';
import { RunRecord } from './run-record';

/** The interval starts short, because a cancelled run ends almost immediately. Other runs take seconds. */
const POLL_INTERVAL_MS = { initial: 10, max: 150 };
const RETRY_AFTER_SECONDS = 60;

/** `run` is the initial state. After the run's first write, the project's record is the source of truth. */
const RunJob = z.object({
  format: z.literal(1),
  project: z.object({ owner: z.string(), name: z.string(), id: z.string() }),
  run: RunRecord,
});
type RunJob = z.infer<typeof RunJob>;

export interface RunState {
  readonly record: ProjectRecord;
  readonly run: RunRecord | undefined;
}

/**
 * Manages unfinished runs as jobs. The job key is the project id, so a project has at most one run at a time.
 */
@Injectable()
export class RunJobs {
  private readonly queue: JobQueue<RunJob>;
  private readonly dependencies: RunDependencies;

  constructor(
    @Inject(SETTINGS) settings: Settings,
    @Inject(LOGGER) log: Logger,
    @Inject(STORE) store: Store,
    @Inject(UPSTREAM_CLIENT) upstreams: UpstreamClient,
    @Inject(CONTRACT_CALLER_FACTORY) createContractCaller: ContractCallerFactory,
    @Inject(Iterations) iterations: Iterations,
    @Inject(Projects) private readonly projects: Projects,
  ) {
    this.dependencies = { settings, log, iterations, upstreams, createContractCaller };
    this.queue = store.jobs('runs', { state: RunJob, work: (job) => this.runJob(job) });
  }

  /** Returns false if the project has an unfinished run. */
  start({ key }: Project, origin: RequestContext, run: RunRecord): Promise<boolean> {
    return this.startWithinLimit(key.id, origin, () =>
      this.queue.start(key.id, origin, { format: 1, project: key, run }),
    );
  }

  resume({ key }: Project, origin: RequestContext): Promise<boolean> {
    return this.startWithinLimit(key.id, origin, () => this.queue.resume(key.id, origin));
  }

  cancel({ key }: Project): Promise<boolean> {
    return this.queue.cancel(key.id);
  }

  /**
   * Throws RATE_LIMITED if `caller` has reached `access.runsAtOnce`. The run of `excludedProjectId` is not
   * counted.
   */
  async requireRunSlot(caller: Caller, excludedProjectId?: string): Promise<void> {
    if (!isSubjectToAccessRules(caller)) return;
    const { runsAtOnce } = this.dependencies.settings.access;
    const jobs = await this.queue.list({ owner: caller.id });
    if (
      jobs.filter(({ key, status }) => key !== excludedProjectId && status !== 'interrupted').length <
      runsAtOnce
    )
      return;
    throw new GroundworkError({
      code: 'RATE_LIMITED',
      message: `You have as many runs as access.runsAtOnce allows: ${runsAtOnce}.`,
      suggestion: 'Wait for one to end, or stop one with cancel_run.',
      details: { retryAfterSeconds: RETRY_AFTER_SECONDS },
    });
  }

  /** Reads the job before the record, so that a run is never reported as ended before its last write. */
  async getState(project: Project): Promise<RunState> {
    const job = await this.queue.get(project.key.id);
    const record = await project.getRecord();
    if (!job) return { record, run: record.run };
    const run = record.run?.id === job.state.run.id ? record.run : job.state.run;
    return { record, run: { ...run, status: job.status === 'interrupted' ? 'paused' : 'running' } };
  }

  /**
   * Corrects `summary.run` from the job: the record lacks a run that has not written yet, and a killed
   * process cannot record `paused`.
   */
  async withRunStatus<Summary extends ProjectSummary>(projectId: string, summary: Summary): Promise<Summary> {
    const job = await this.queue.get(projectId);
    if (!job) return summary;
    const run = summary.run?.id === job.state.run.id ? summary.run : RunSummary.parse(job.state.run);
    const isPaused = run.status === 'running' && job.status === 'interrupted';
    return { ...summary, run: isPaused ? { ...run, status: 'paused' } : run };
  }

  /** Polls until the run stops running, `signal` aborts, or `performance.now()` reaches `deadline`. */
  async follow(
    project: Project,
    deadline: number,
    signal: AbortSignal,
    onRun?: (run: RunRecord) => void,
  ): Promise<RunState> {
    for (let delayMs = POLL_INTERVAL_MS.initial; ; delayMs = Math.min(2 * delayMs, POLL_INTERVAL_MS.max)) {
      const state = await this.getState(project);
      if (state.run) onRun?.(state.run);
      if (state.run?.status !== 'running' || performance.now() >= deadline || signal.aborted) return state;
      await sleep(delayMs);
    }
  }

  /**
   * Concurrent calls can all pass the limit check before any job starts, so the limit is checked again
   * afterwards.
   */
  private async startWithinLimit(
    key: string,
    { caller }: RequestContext,
    startJob: () => Promise<boolean>,
  ): Promise<boolean> {
    await this.requireRunSlot(caller, key);
    if (!(await startJob())) return false;
    await this.requireRunSlot(caller, key).catch(async (error: unknown) => {
      await this.queue.cancel(key);
      throw error;
    });
    return true;
  }

  private async runJob(job: Job<RunJob>): Promise<void> {
    const project = this.projects.openForJob(job, job.state.project);
    try {
      const { run: stored } = await project.getRecord();
      const run = stored?.id === job.state.run.id ? stored : job.state.run;
      if (run.status === 'running') await new RunLoop(this.dependencies, job, project, run).runToCompletion();
    } catch (error) {
      // PROJECT_NOT_FOUND means that the project, and with it the run, was deleted.
      if (!(error instanceof GroundworkError && error.code === 'PROJECT_NOT_FOUND')) throw error;
    }
  }
}
