import { setTimeout as sleep } from 'node:timers/promises';
import { raceWithSignal } from '@groundwork/async';
import type { RequestContext } from '@groundwork/calls';
import type * as z from 'zod';
import { Collection, type StoredRecord } from './collection';
import {
  createJobRecordSchema,
  createLease,
  isLeaseActive,
  type JobRecord,
  MAX_ATTEMPTS_WITHOUT_PROGRESS,
} from './job-record';
import { type JobHandler, LeasedJob } from './leased-job';
import type { StoreContext } from './store-context';

export interface JobOptions<State> {
  readonly state: z.ZodType<State>;
  /** Runs a job from its saved state. The job is complete when this returns, and can be resumed if it throws. */
  readonly work: JobHandler<State>;
  /** On NATS, the maximum number of jobs that one replica runs concurrently. Further jobs are queued. */
  readonly concurrency?: number;
}

export interface JobStatus<State> {
  readonly key: string;
  readonly owner: string;
  /** A replica acquires a queued job automatically. An interrupted job waits for `resume`. */
  readonly status: 'queued' | 'running' | 'interrupted';
  readonly state: State;
  readonly attempt: number;
}

const DEFAULT_CONCURRENCY = 4;
const POLL_MS = 250;
const SHUTDOWN_TIMEOUT_MS = 5000;

/** The unfinished jobs of one kind, at most one for each key. */
export class JobQueue<State> {
  private readonly records: Collection<JobRecord<State>>;
  private readonly leasedJobs = new Map<LeasedJob<State>, Promise<void>>();
  private readonly shutdown = new AbortController();
  /** Whether replicas can acquire each other's jobs. */
  private readonly isShared: boolean;
  private readonly leaseMs: number;
  private readonly orphanPolling: Promise<void> | undefined;
  private pendingAcquireCount = 0;

  constructor(
    keyPrefix: string,
    private readonly options: JobOptions<State>,
    private readonly context: StoreContext,
  ) {
    this.records = new Collection(keyPrefix, createJobRecordSchema(options.state), context);
    this.isShared = context.settings.natsUrl !== undefined;
    this.leaseMs = context.settings.store.leaseSeconds * 1000;
    this.orphanPolling = this.isShared ? this.pollOrphanedJobs() : undefined;
  }

  /** Resolves once the job is stored. Returns false if `key` already has an unfinished job. */
  start(key: string, origin: RequestContext, state: State): Promise<boolean> {
    const job = { origin, state, attempt: 0, fruitless: 0, cancelled: false, fenced: [] };
    return this.runOrEnqueue(job, (value) => this.records.create(key, origin.caller.id, value));
  }

  /** Resumes an interrupted job, on behalf of `origin` if given. Returns false if `key` has no interrupted job. */
  async resume(key: string, origin?: RequestContext): Promise<boolean> {
    const record = await this.records.get(key);
    if (!record || this.toJobStatus(record).status !== 'interrupted') return false;
    const job = { ...record.value, origin: origin ?? record.value.origin, lease: undefined, fruitless: 0 };
    return this.runOrEnqueue(job, (value) => this.records.replace(record, value));
  }

  /** Aborts the job's signal in whichever process runs it. An idle job is run once more, to record its cancellation. */
  async cancel(key: string): Promise<boolean> {
    const localJobs = [...this.leasedJobs.keys()].filter((job) => job.key === key);
    for (const job of localJobs) job.cancel();
    const record = await this.records.update(key, (job) => ({ ...job, cancelled: true }));
    if (
      record &&
      localJobs.length === 0 &&
      !this.shutdown.signal.aborted &&
      this.toJobStatus(record).status !== 'running'
    )
      await this.acquireJob(record.value, (value) => this.records.replace(record, value));
    return localJobs.length > 0 || record !== undefined;
  }

  /** Returns undefined once the job is complete. The handler must store its result in a record. */
  async get(key: string): Promise<JobStatus<State> | undefined> {
    const record = await this.records.get(key);
    return record && this.toJobStatus(record);
  }

  async list(filter?: { owner?: string }): Promise<JobStatus<State>[]> {
    return (await this.records.list(filter)).map((record) => this.toJobStatus(record));
  }

  async countByStatus(): Promise<Record<JobStatus<State>['status'], number>> {
    const depth = { queued: 0, running: 0, interrupted: 0 };
    for (const { status } of await this.list()) depth[status]++;
    return depth;
  }

  /** Yields the job at each change of state or status, until it completes or is interrupted, or `signal` aborts. */
  async *follow(key: string, signal?: AbortSignal): AsyncGenerator<JobStatus<State>> {
    let previousJson: string | undefined;
    while (!signal?.aborted) {
      const job = await this.get(key);
      if (!job) return;
      const json = JSON.stringify(job);
      if (json !== previousJson) yield job;
      if (job.status === 'interrupted') return;
      previousJson = json;
      await Promise.race([sleep(POLL_MS), ...this.leasedJobs.values()]);
    }
  }

  /** Lets cancelled jobs record their cancellation, and releases the other jobs so that they can be resumed. */
  async stop(): Promise<void> {
    this.shutdown.abort();
    const timeoutSignal = AbortSignal.timeout(SHUTDOWN_TIMEOUT_MS);
    for (const job of this.leasedJobs.keys()) if (!job.cancelled) job.abortAttempt();
    await raceWithSignal(Promise.all([this.orphanPolling, ...this.leasedJobs.values()]), timeoutSignal).catch(
      () => undefined,
    );
    for (const job of this.leasedJobs.keys()) job.abortAttempt();
    await Promise.allSettled([...this.leasedJobs.keys()].map((job) => job.release(false)));
  }

  private toJobStatus({ key, owner, value }: StoredRecord<JobRecord<State>>): JobStatus<State> {
    const idleStatus =
      this.isShared && value.fruitless < MAX_ATTEMPTS_WITHOUT_PROGRESS ? 'queued' : 'interrupted';
    const status = isLeaseActive(value.lease, this.leaseMs) ? 'running' : idleStatus;
    return { key, owner, status, state: value.state, attempt: value.attempt };
  }

  private hasCapacity(): boolean {
    const maxJobs = this.isShared ? (this.options.concurrency ?? DEFAULT_CONCURRENCY) : Infinity;
    return !this.shutdown.signal.aborted && this.leasedJobs.size + this.pendingAcquireCount < maxJobs;
  }

  private async runOrEnqueue(job: JobRecord<State>, write: WriteJob<State>): Promise<boolean> {
    return this.hasCapacity() ? this.acquireJob(job, write) : (await write(job)) !== undefined;
  }

  private async acquireJob(job: JobRecord<State>, write: WriteJob<State>): Promise<boolean> {
    this.pendingAcquireCount++;
    const attempt = { lease: createLease(), attempt: job.attempt + 1, fruitless: job.fruitless + 1 };
    const leasedRecord = await write({ ...job, ...attempt }).finally(() => this.pendingAcquireCount--);
    if (!leasedRecord) return false;
    const leasedJob = new LeasedJob(leasedRecord, this.records, this.context);
    if (this.shutdown.signal.aborted) leasedJob.abortAttempt();
    this.leasedJobs.set(
      leasedJob,
      leasedJob.run(this.options.work).finally(() => this.leasedJobs.delete(leasedJob)),
    );
    return true;
  }

  /** A lease has expired if its record is unchanged for `leaseMs` on this process's clock, so clocks need not agree. */
  private async pollOrphanedJobs(): Promise<void> {
    const { signal } = this.shutdown;
    let firstSeenAtByRevision = new Map<number, number>();
    for (;;) {
      await sleep(Math.min(1000, this.leaseMs / 4), undefined, { signal, ref: false }).catch(() => undefined);
      if (signal.aborted) return;
      try {
        const listedAt = performance.now();
        const records = await this.records.list();
        firstSeenAtByRevision = new Map(
          records.map(({ revision }) => [revision, firstSeenAtByRevision.get(revision) ?? performance.now()]),
        );
        for (const record of records.sort((a, b) => a.revision - b.revision)) {
          const isLeaseExpired =
            !record.value.lease ||
            listedAt - (firstSeenAtByRevision.get(record.revision) ?? listedAt) > this.leaseMs;
          if (isLeaseExpired && record.value.fruitless < MAX_ATTEMPTS_WITHOUT_PROGRESS && this.hasCapacity())
            await this.acquireJob(record.value, (value) => this.records.replace(record, value));
        }
      } catch (error) {
        this.context.log.warn({ err: error }, 'The job queue could not be read');
      }
    }
  }
}

type WriteJob<State> = (job: JobRecord<State>) => Promise<StoredRecord<JobRecord<State>> | undefined>;
