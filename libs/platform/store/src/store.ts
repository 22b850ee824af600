import { existsSync } from 'node:fs';
import { GroundworkError, type HealthCheck, toFailedCheck } from '@groundwork/contracts';
import type { Logger } from '@groundwork/telemetry';
import type * as z from 'zod';
import { Blobs } from './blobs';
import { Collection } from './collection';
import { type JobOptions, JobQueue } from './job-queue';
import { getStoreFile, openStorage, type StoreSettings } from './open-storage';
import type { Storage } from './storage';
import { getKeyPrefix, type StoreContext } from './store-context';

/** One service's persistent data, in SQLite or, if NATS is configured, in JetStream. The store opens on first use. */
export class Store {
  private readonly context: StoreContext;
  private readonly queues = new Map<string, Pick<JobQueue<unknown>, 'stop' | 'countByStatus'>>();
  private storagePromise: Promise<Storage> | undefined;
  private isClosed = false;
  private isUsed = false;

  constructor(
    private readonly service: string,
    settings: StoreSettings,
    log: Logger,
  ) {
    this.context = { settings, log, storage: () => this.open() };
  }

  collection<Value>(name: string, schema: z.ZodType<Value>): Collection<Value> {
    this.isUsed = true;
    return new Collection(getKeyPrefix('records', name), schema, this.context);
  }

  blobs(name: string): Blobs {
    this.isUsed = true;
    return new Blobs(getKeyPrefix('blobs', name), this.context);
  }

  /**
   * Call this once for each `name` at service start-up. On NATS, the queue immediately starts to acquire queued jobs.
   */
  jobs<State>(name: string, options: JobOptions<State>): JobQueue<State> {
    this.isUsed = true;
    const queue = new JobQueue(getKeyPrefix('jobs', name), options, this.context);
    this.queues.set(name, queue);
    return queue;
  }

  /** Call this after deleting confidential data, because SQLite's write-ahead log would retain a copy. */
  async scrub(): Promise<void> {
    await (await this.open()).scrub();
  }

  /** Returns no check for a healthy store. It creates no SQLite file, and no bucket for a service that stores nothing. */
  async checkHealth(): Promise<HealthCheck[]> {
    const { settings } = this.context;
    if (settings.natsUrl === undefined ? !existsSync(getStoreFile(settings, this.service)) : !this.isUsed)
      return [];
    try {
      const check = await (await this.open()).checkHealth();
      return check ? [check] : [];
    } catch (error) {
      return [toFailedCheck('store', 'failed', error)];
    }
  }

  async getJobCounts(): Promise<{ queue: string; status: string; count: number }[]> {
    const depths = [...this.queues].map(async ([queue, jobs]) =>
      Object.entries(await jobs.countByStatus()).map(([status, count]) => ({ queue, status, count })),
    );
    return (await Promise.all(depths)).flat();
  }

  /** Releases the jobs that this process runs, and acquires no more. Collections remain usable. */
  async stopJobs(): Promise<void> {
    await Promise.all([...this.queues.values()].map((queue) => queue.stop()));
  }

  async close(): Promise<void> {
    await this.stopJobs();
    if (this.isClosed) return;
    this.isClosed = true;
    await (await this.storagePromise?.catch(() => undefined))?.close();
  }

  /** If opening fails, the next call tries again. */
  private open(): Promise<Storage> {
    if (this.isClosed) {
      throw new GroundworkError({
        code: 'SERVICE_UNAVAILABLE',
        message: `The ${this.service} service is stopping.`,
        suggestion: 'Try again.',
      });
    }
    this.storagePromise ??= openStorage(this.service, this.context.settings).catch((error: unknown) => {
      this.storagePromise = undefined;
      throw error;
    });
    return this.storagePromise;
  }
}
