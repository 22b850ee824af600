import { connectToNats, isNoRespondersError, withReplicas } from '@groundwork/bus';
import { GroundworkError } from '@groundwork/contracts';
import { jetstream, type JetStreamManager, jetstreamManager } from '@nats-io/jetstream';
import { Kvm } from '@nats-io/kv';
import { type ObjectStore, Objm } from '@nats-io/obj';
import type { NatsConnection } from '@nats-io/transport-node';
import { withRetry } from './jetstream-errors';

const BUCKET_PREFIX = 'groundwork-';

/** One service's KV bucket and object store, which share a name. */
export interface Buckets {
  readonly name: string;
  readonly nats: NatsConnection;
  readonly manager: JetStreamManager;
  readonly objects: ObjectStore;
  /** Creates the KV bucket and the object store if they are missing. */
  create(): Promise<unknown>;
}

/** The store uses a separate connection, so that a large blob does not delay the bus's heartbeats. */
export async function openBuckets(
  urls: string,
  service: string,
  replicas: number | undefined,
): Promise<Buckets> {
  // Replies contain records, so a separate inbox prefix lets permissions hide them from other NATS users.
  const nats = await connectToNats(urls, `${service} store`, `_STORE.${service}`);
  const name = BUCKET_PREFIX + service;
  try {
    const manager = await withRetry(() => requireJetStream(nats));
    const create = async (replicaCount: number): Promise<ObjectStore> => {
      // Direct reads are disabled, because a lagging follower may serve them.
      await new Kvm(jetstream(nats)).create(name, { replicas: replicaCount, allow_direct: false });
      return new Objm(jetstream(nats)).create(name, { replicas: replicaCount });
    };
    const objects = await withRetry(() => withReplicas(replicas, create));
    return { name, nats, manager, objects, create: () => withReplicas(replicas, create) };
  } catch (error) {
    await nats.close();
    throw error;
  }
}

export async function listServicesWithBuckets(urls: string): Promise<string[]> {
  const nats = await connectToNats(urls, 'backup');
  try {
    return await withRetry(async () => {
      const prefix = `KV_${BUCKET_PREFIX}`;
      const services: string[] = [];
      for await (const stream of (await requireJetStream(nats)).streams.names()) {
        if (stream.startsWith(prefix)) services.push(stream.slice(prefix.length));
      }
      return services;
    });
  } finally {
    await nats.close();
  }
}

async function requireJetStream(nats: NatsConnection): Promise<JetStreamManager> {
  try {
    return await jetstreamManager(nats);
  } catch (cause) {
    const isStarting = nats.info?.jetstream === true && isNoRespondersError(cause);
    if (isStarting || !(cause instanceof Error && cause.name === 'JetStreamNotEnabled')) throw cause;
    throw new GroundworkError({
      code: 'NOT_CONFIGURED',
      message:
        'JetStream is off on this NATS server or for this account, and Groundwork keeps its records there.',
      suggestion: 'Start nats-server with "-js -sd <directory>", or enable jetstream for the account.',
    });
  }
}
