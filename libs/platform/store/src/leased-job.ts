import { createCancelledError, type RequestContext } from '@groundwork/calls';
import { GroundworkError } from '@groundwork/contracts';
import type { Collection, RecordUpdater, StoredRecord } from './collection';
import type { JobRecord } from './job-record';
import type { StoreContext } from './store-context';

/** The handler's view of a job. Its writes throw once this process has lost the job's lease. */
export interface Job<State> {
  readonly key: string;
  /** The request context of the caller for whom the job runs. */
  readonly origin: RequestContext;
  /** The most recently saved state. */
  readonly state: State;
  /** Starts at 1, and increases each time the job is resumed. */
  readonly attempt: number;
  /** Aborts when the job is cancelled, when this process stops, or when another process acquires the job. */
  readonly signal: AbortSignal;
  /** True if cancellation was requested. The handler can still write, to record the outcome. */
  readonly cancelled: boolean;
  /** Stores the state to resume from. */
  save(state: State): Promise<void>;
  /** Like `collection.update`, but fails if this process has lost the lease. */
  update<Value>(
    collection: Collection<Value>,
    key: string,
    updater: RecordUpdater<Value>,
  ): Promise<StoredRecord<Value> | undefined>;
}

export type JobHandler<State> = (job: Job<State>) => Promise<void>;

/** The lease holder detects a cancellation when it renews the lease, so it renews at least this often. */
const MAX_RENEWAL_INTERVAL_MS = 1000;

/** One attempt at a job, in the process that holds its lease. */
export class LeasedJob<State> implements Job<State> {
  readonly key: string;
  readonly origin: RequestContext;
  readonly attempt: number;
  state: State;
  cancelled = false;
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;
  private isAttemptAborted = false;

  constructor(
    private readonly leasedRecord: StoredRecord<JobRecord<State>>,
    private readonly records: Collection<JobRecord<State>>,
    private readonly context: StoreContext,
  ) {
    this.key = leasedRecord.key;
    ({ origin: this.origin, attempt: this.attempt, state: this.state } = leasedRecord.value);
    if (leasedRecord.value.cancelled) this.cancel();
  }

  async save(state: State): Promise<void> {
    this.state = (await this.renewLease((record) => ({ ...record, state, fruitless: 1 }))).state;
  }

  /**
   * The lease is verified between the read and the compare-and-set. The next holder increments the revision of each
   * record in `fenced` before it starts, so a write that stalled after the verification also fails.
   */
  update<Value>(
    collection: Collection<Value>,
    key: string,
    updater: RecordUpdater<Value>,
  ): Promise<StoredRecord<Value> | undefined> {
    return collection.update(key, async (value, record) => {
      const updatedValue = await updater(value, record);
      await this.renewLease((job) => ({
        ...job,
        fenced: [...new Set(job.fenced).add(collection.getEntryId(key))],
      }));
      return updatedValue;
    });
  }

  cancel(): void {
    this.cancelled = true;
    this.controller.abort(createCancelledError());
  }

  /** Aborts this attempt. The job can be resumed. */
  abortAttempt(): void {
    this.isAttemptAborted = true;
    this.controller.abort(createLeaseLostError());
  }

  /**
   * Never throws. The job is complete if `work` returns. If it throws or the attempt is aborted, the job can be
   * resumed.
   */
  async run(work: JobHandler<State>): Promise<void> {
    const log = this.context.log.child({ job: this.key, traceId: this.origin.traceId });
    const renewalTimer = setInterval(
      () =>
        void this.renewLease().catch((error: unknown) => {
          if (!this.isAttemptAborted) log.warn({ err: error }, 'A lease could not be renewed');
        }),
      Math.min(MAX_RENEWAL_INTERVAL_MS, (this.context.settings.store.leaseSeconds * 1000) / 4),
    ).unref();
    let hasReturned = false;
    try {
      await Promise.all(this.leasedRecord.value.fenced.map((id) => this.fenceRecord(id)));
      await work(this);
      hasReturned = true;
    } catch (error) {
      if (!this.signal.aborted) log.error({ err: error }, 'A job failed');
    }
    clearInterval(renewalTimer);
    await this.release(!this.isAttemptAborted && (hasReturned || this.cancelled)).catch((error: unknown) =>
      log.warn({ err: error }, 'A job could not be released'),
    );
  }

  async release(isFinished: boolean): Promise<void> {
    for (;;) {
      const record = await this.records.get(this.key);
      if (!record || !this.holdsLease(record.value)) return;
      const attemptsWithoutProgress = this.isAttemptAborted ? 0 : record.value.fruitless;
      const isReleased = await (isFinished
        ? this.records.delete(this.key, record.revision)
        : this.records.replace(record, {
            ...record.value,
            lease: undefined,
            fruitless: attemptsWithoutProgress,
          }));
      if (isReleased) return;
    }
  }

  private async renewLease(
    updater = (job: JobRecord<State>): JobRecord<State> => job,
  ): Promise<JobRecord<State>> {
    const handleLostLease = (): GroundworkError => {
      this.abortAttempt();
      return createLeaseLostError();
    };
    const renewed = await this.records.update(this.key, (job) => {
      if (this.isAttemptAborted || !job.lease || !this.holdsLease(job)) throw handleLostLease();
      return { ...updater(job), lease: { ...job.lease, renewedAt: Date.now() } };
    });
    if (!renewed) throw handleLostLease();
    if (renewed.value.cancelled) this.cancel();
    return renewed.value;
  }

  private holdsLease({ lease }: JobRecord<State>): boolean {
    return lease?.token === this.leasedRecord.value.lease?.token;
  }

  private async fenceRecord(id: string): Promise<void> {
    const storage = await this.context.storage();
    const entry = await storage.read(id);
    // If this write conflicts with another, the revision has changed anyway.
    if (entry) await storage.write(id, entry.json, entry.revision);
  }
}

function createLeaseLostError(): GroundworkError {
  return new GroundworkError({
    code: 'SERVICE_UNAVAILABLE',
    message: 'The job no longer runs in this process.',
    suggestion: 'Check its status, and resume it if no other process has.',
  });
}
