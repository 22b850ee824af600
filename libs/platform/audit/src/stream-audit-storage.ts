import {
  connectToNats,
  DATA_LOSS_REPORT_MS,
  findStream,
  getAuditSubject,
  getInboxPrefix,
  isStreamPossiblyMissing,
  retryDuringElection,
  withReplicas,
} from '@groundwork/bus';
import type { Settings } from '@groundwork/config';
import type { HealthCheck } from '@groundwork/contracts';
import { jetstream, type JetStreamClient, jetstreamManager } from '@nats-io/jetstream';
import { nanos, type NatsConnection } from '@nats-io/transport-node';
import { type AuditStorage, DAY_MS } from './audit-storage';

const STREAM = 'groundwork-audit';
const REQUEST_OPTIONS = { timeout: 2000 };
/**
 * Allows for skew between the server's clock, which timestamps a batch, and the writer's, which timestamps its events.
 */
const CLOCK_SKEW_MS = 300_000;
const PREFETCH_BATCH_COUNT = 64;
/** After a restart, a server may report a slightly different creation time for the same stream. */
const CREATION_TOLERANCE_MS = 100;

/** Stores the audit log in a JetStream stream, with one message for each batch of lines. */
export class StreamAuditStorage implements AuditStorage {
  private readonly client: JetStreamClient;
  /** The creation time of the stream that this process first saw. */
  private firstCreatedAt: number | undefined;

  private constructor(
    private readonly nats: NatsConnection,
    private readonly writer: string,
    private readonly settings: Settings,
  ) {
    this.client = jetstream(nats, REQUEST_OPTIONS);
  }

  /**
   * Services may only append. The gateway creates the stream, because it records a call before any service sees a
   * write.
   */
  static async open(urls: string, writer: string, settings: Settings): Promise<StreamAuditStorage> {
    const nats = await connectToNats(urls, `${writer} audit`, getInboxPrefix(writer));
    try {
      const storage = new StreamAuditStorage(nats, writer, settings);
      if (writer === 'gateway') await storage.checkHealth();
      return storage;
    } catch (error) {
      await nats.close();
      throw error;
    }
  }

  async append(lines: string, id: string): Promise<void> {
    await this.withStream(() => this.client.publish(getAuditSubject(this.writer), lines, { msgID: id }));
  }

  async *read(since: Date): AsyncIterable<string> {
    const start = new Date(Math.max(0, since.getTime() - CLOCK_SKEW_MS)).toISOString();
    const consumer = await this.withStream(() =>
      this.client.consumers.get(STREAM, { opt_start_time: start }),
    );
    try {
      let remainingCount = (await consumer.info(true)).num_pending;
      if (remainingCount === 0) return;
      for await (const batch of await consumer.consume({ max_messages: PREFETCH_BATCH_COUNT })) {
        yield* batch.string().split('\n');
        if (--remainingCount === 0 || batch.info.pending === 0) return;
      }
    } finally {
      await consumer.delete().catch(() => undefined);
    }
  }

  /** Creates the stream if it is missing. Only a gateway has permission to call this. */
  async checkHealth(): Promise<HealthCheck | undefined> {
    const createdAt = await withRetry(this.nats, () => ensureStream(this.nats, this.settings));
    this.firstCreatedAt ??= createdAt;
    if (
      createdAt - this.firstCreatedAt < CREATION_TOLERANCE_MS ||
      Date.now() - createdAt > DATA_LOSS_REPORT_MS
    )
      return undefined;
    return {
      name: 'audit',
      status: 'warning',
      detail: `NATS lost the stream ${STREAM}. It was created again at ${new Date(createdAt).toISOString()}, without the earlier events.`,
      suggestion: 'Give NATS a persistent storage directory. Restarting the gateway clears this warning.',
    };
  }

  close(): Promise<void> {
    return this.nats.close();
  }

  /** Runs `attempt`, and recreates the stream if NATS has restarted without its data. */
  private withStream<T>(attempt: () => Promise<T>): Promise<T> {
    return withRetry(this.nats, () =>
      attempt().catch(async (error: unknown) => {
        if (!isStreamPossiblyMissing(error) || this.writer !== 'gateway') throw error;
        await ensureStream(this.nats, this.settings);
        return attempt();
      }),
    );
  }
}

/**
 * Retries only while connected to a cluster. Writes block on the audit log, so it does not wait for NATS to restart.
 */
function withRetry<T>(nats: NatsConnection, attempt: () => Promise<T>): Promise<T> {
  return retryDuringElection(attempt, () =>
    nats.rtt().then(
      () => nats.info?.cluster !== undefined && nats.info.jetstream === true,
      () => false,
    ),
  );
}

/**
 * Creates or updates the stream, and returns its creation time. Retention limits are only raised, so that a command
 * run with default settings cannot truncate a cluster's audit log.
 */
async function ensureStream(nats: NatsConnection, { audit, store }: Settings): Promise<number> {
  const { streams } = await jetstreamManager(nats, REQUEST_OPTIONS);
  const existingStream = await findStream(streams, STREAM);
  const retention = { max_age: nanos(audit.days * DAY_MS), max_bytes: audit.bytes };
  if (!existingStream) {
    const { created } = await withReplicas(store.replicas, (num_replicas) =>
      streams.add({ name: STREAM, subjects: [getAuditSubject('*')], num_replicas, ...retention }),
    );
    return Date.parse(created);
  }
  const { max_age, max_bytes } = existingStream.config;
  const isLimitTooLow = (currentLimit: number, requestedLimit: number): boolean =>
    currentLimit > 0 && currentLimit < requestedLimit;
  const raisedLimits = {
    ...(isLimitTooLow(max_age, retention.max_age) && { max_age: retention.max_age }),
    ...(isLimitTooLow(max_bytes, retention.max_bytes) && { max_bytes: retention.max_bytes }),
  };
  if (Object.keys(raisedLimits).length > 0) await streams.update(STREAM, raisedLimits);
  return Date.parse(existingStream.created);
}
