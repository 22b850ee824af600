import { randomUUID } from 'node:crypto';
import { raceWithSignal } from '@groundwork/async';
import { API_ERROR, isApiError, isNoRespondersError, isStreamPossiblyMissing } from '@groundwork/bus';
import { GroundworkError, type HealthCheck } from '@groundwork/contracts';
import type { StoredMsg } from '@nats-io/jetstream';
import { errors, headers } from '@nats-io/transport-node';
import { type Buckets, openBuckets } from './jetstream-buckets';
import { withRetry } from './jetstream-errors';
import { BucketRecovery } from './jetstream-recovery';
import { ABSENT, type Entry, type Storage } from './storage';

const OPERATION_HEADER = 'KV-Operation';
/** Distinguishes this process's write from another with the same content, after a lost acknowledgement. */
const WRITE_ID_HEADER = 'Groundwork-Write';
const READ_CONCURRENCY = 16;
/** A deletion leaves a tombstone, which every list reads until it is removed. This time exceeds any write's retries. */
const TOMBSTONE_TTL_MS = 300_000;
const READ_IDLE_TIMEOUT_MS = 5000;

/**
 * Accesses the KV bucket as a stream, because the KV client cannot add a header to a write, or list without a
 * consumer.
 */
export class JetStreamStorage implements Storage {
  private readonly stream: string;
  private readonly subjectPrefix: string;
  private readonly recovery: BucketRecovery;

  private constructor(private readonly buckets: Buckets) {
    this.stream = `KV_${buckets.name}`;
    this.subjectPrefix = `$KV.${buckets.name}.`;
    this.recovery = new BucketRecovery(buckets);
  }

  static async open(urls: string, service: string, replicas: number | undefined): Promise<Storage> {
    const storage = new JetStreamStorage(await openBuckets(urls, service, replicas));
    try {
      await withRetry(() => storage.recovery.recover());
      return storage;
    } catch (error) {
      await storage.close();
      throw error;
    }
  }

  async read(id: string): Promise<Entry | undefined> {
    return this.toEntry(await this.readLastMessage(id));
  }

  write(id: string, json: string, expectedRevision: number): Promise<number | undefined> {
    return this.compareAndSet(id, json, expectedRevision);
  }

  async remove(id: string, expectedRevision: number): Promise<boolean> {
    return (await this.compareAndSet(id, undefined, expectedRevision)) !== undefined;
  }

  async list(keyPrefix: string): Promise<Entry[]> {
    const { streams } = this.buckets.manager;
    const { state } = await this.withRetry(() =>
      streams.info(this.stream, { subjects_filter: `${this.subjectPrefix}${keyPrefix}.>` }),
    );
    const ids = Object.keys(state.subjects ?? {}).map((subject) => subject.slice(this.subjectPrefix.length));
    const entries: Entry[] = [];
    const readRemainingEntries = async (): Promise<void> => {
      for (let id = ids.pop(); id !== undefined; id = ids.pop()) {
        const message = await this.readLastMessage(id);
        const entry = this.toEntry(message);
        if (entry) entries.push(entry);
        else if (
          message &&
          message.seq < state.last_seq &&
          Date.now() - message.time.getTime() > TOMBSTONE_TTL_MS
        )
          // Another replica may have removed the tombstone already.
          await streams.deleteMessage(this.stream, message.seq, false).catch(() => false);
      }
    };
    await Promise.all(Array.from({ length: READ_CONCURRENCY }, readRemainingEntries));
    return entries;
  }

  async writeContent(id: string, bytes: Uint8Array): Promise<void> {
    await this.withRetry(() => this.buckets.objects.putBlob({ name: id }, bytes));
  }

  readContent(id: string): Promise<Uint8Array> {
    const { objects } = this.buckets;
    return this.withRetry(async () => {
      const object = await objects.get(id);
      if (!object) return new Uint8Array();
      // The stream's reader receives the same error.
      object.error.catch(() => undefined);
      try {
        return await readWithIdleTimeout(object.data);
      } catch (error) {
        if ((await objects.info(id))?.deleted) return new Uint8Array();
        throw error;
      }
    });
  }

  async removeContent(id: string): Promise<void> {
    await this.withRetry(() => this.buckets.objects.delete(id));
  }

  async listContent(): Promise<string[]> {
    return (await this.withRetry(() => this.buckets.objects.list())).map(({ name }) => name);
  }

  checkHealth(): Promise<HealthCheck | undefined> {
    return this.recovery.checkHealth();
  }

  /** Does nothing: only the operator can erase data from the NATS servers' disks. */
  scrub(): Promise<void> {
    return Promise.resolve();
  }

  close(): Promise<void> {
    return this.buckets.nats.close();
  }

  /** Retries through a reconnection or an election, and after NATS has lost the buckets. */
  private withRetry<Result>(attempt: () => Promise<Result>): Promise<Result> {
    return withRetry(() =>
      attempt().catch(async (error: unknown) => {
        if (!isStreamPossiblyMissing(error)) throw error;
        await this.recovery.recover();
        return attempt();
      }),
    );
  }

  /**
   * Deletes the entry if `json` is undefined. A retry is safe, because at most one attempt matches `expectedRevision`.
   */
  private async compareAndSet(
    id: string,
    json: string | undefined,
    expectedRevision: number,
  ): Promise<number | undefined> {
    const writeId = randomUUID();
    const writeState = { isUnacknowledged: false };
    for (let lastSubjectSequence = expectedRevision; ;) {
      const revision = await this.withRetry(async () => {
        const messageHeaders = headers();
        messageHeaders.set(WRITE_ID_HEADER, writeId);
        if (json === undefined) messageHeaders.set(OPERATION_HEADER, 'DEL');
        try {
          const { seq, duplicate } = await this.buckets.manager
            .jetstream()
            .publish(this.subjectPrefix + id, json, {
              headers: messageHeaders,
              expect: { lastSubjectSequence },
              ...(this.hasConcurrentWriteRace() && { msgID: `${id}@${lastSubjectSequence}` }),
            });
          return duplicate ? undefined : seq;
        } catch (error) {
          if (isApiError(error, API_ERROR.wrongLastSequence)) return undefined;
          writeState.isUnacknowledged ||=
            !isNoRespondersError(error) && !isApiError(error, API_ERROR.writeUnderWay);
          throw error;
        }
      });
      if (revision !== undefined) return revision;

      const lastMessage = await this.readLastMessage(id);
      if (lastMessage?.header.get(WRITE_ID_HEADER) === writeId) return lastMessage.seq;
      if (writeState.isUnacknowledged && (lastMessage?.seq ?? ABSENT) !== lastSubjectSequence)
        throw createUnknownOutcomeError();
      if (expectedRevision !== ABSENT || this.toEntry(lastMessage)) return undefined;
      lastSubjectSequence = lastMessage?.seq ?? ABSENT;
    }
  }

  /**
   * Before NATS 2.9.21, a cluster checks the expected revision only before replication, so it can accept two racing
   * writes. It drops duplicates after replication, so on those versions competing writes share one message id.
   */
  private hasConcurrentWriteRace(): boolean {
    return (this.buckets.nats.info?.version ?? '').localeCompare('2.9.21', 'en', { numeric: true }) < 0;
  }

  private readLastMessage(id: string): Promise<StoredMsg | null> {
    return this.withRetry(() =>
      this.buckets.manager.streams.getMessage(this.stream, { last_by_subj: this.subjectPrefix + id }),
    );
  }

  private toEntry(message: StoredMsg | null): Entry | undefined {
    if (!message || message.header.has(OPERATION_HEADER)) return undefined;
    return {
      id: message.subject.slice(this.subjectPrefix.length),
      json: message.string(),
      revision: message.seq,
    };
  }
}

/** The client would wait indefinitely for chunks that were removed, or that a failed server was sending. */
async function readWithIdleTimeout(data: ReadableStream<Uint8Array>): Promise<Uint8Array> {
  const reader = data.getReader();
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(new errors.TimeoutError()), READ_IDLE_TIMEOUT_MS);
  const chunks: Uint8Array[] = [];
  try {
    for (;;) {
      const { done, value } = await raceWithSignal(reader.read(), controller.signal);
      if (done) return Buffer.concat(chunks);
      chunks.push(value);
      timer.refresh();
    }
  } finally {
    clearTimeout(timer);
    await reader.cancel();
  }
}

function createUnknownOutcomeError(): GroundworkError {
  return new GroundworkError({
    code: 'SERVICE_UNAVAILABLE',
    message: 'NATS did not acknowledge a write, and the entry has changed since.',
    suggestion: 'The change may have been made. Check that before you try again.',
  });
}
