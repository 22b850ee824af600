import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { GroundworkError, VERSION } from '@groundwork/contracts';
import type { Logger } from '@groundwork/telemetry';
import type { NatsConnection } from '@nats-io/transport-node';
import { NatsBus } from './nats-bus';
import { connectToNats } from './nats-connection';
import { announceReplica, ServiceRegistry } from './service-registry';
import { type Announcement, getInboxPrefix } from './wire';

const RETRY_MS = 500;

/** A process's NATS connection, with the bus and the service registry that use it. */
export class Broker {
  readonly bus: NatsBus;
  private cachedRegistry: ServiceRegistry | undefined;

  /** `name` is "gateway" for a front end, and the service's name otherwise. */
  static async connect(urls: string, name: string, log: Logger): Promise<Broker> {
    return new Broker(await connectToNats(urls, name, getInboxPrefix(name)), name, log);
  }

  private constructor(
    readonly nats: NatsConnection,
    private readonly name: string,
    private readonly log: Logger,
  ) {
    this.bus = new NatsBus(nats, getInboxPrefix(name));
    void this.logConnectionStatus();
  }

  /** Created on first use, because only front ends have permission to subscribe to announcements. */
  get registry(): ServiceRegistry {
    return (this.cachedRegistry ??= new ServiceRegistry(this.nats, this.log));
  }

  /** Announces this replica. Returns a function that deregisters it. */
  announce(capabilities: Pick<Announcement, 'tools' | 'instructions'> = {}): () => void {
    return announceReplica(this.nats, this.name, {
      replica: `${hostname()}:${process.pid}`,
      version: VERSION,
      ...capabilities,
    });
  }

  private async logConnectionStatus(): Promise<void> {
    for await (const status of this.nats.status()) {
      if (status.type === 'disconnect') this.log.warn('The connection to NATS is down. Reconnecting');
      else if (status.type === 'reconnect') this.log.info('Reconnected to NATS');
      else if (status.type === 'error')
        this.log.error({ reason: status.error.message }, 'NATS reports an error');
    }
  }
}

/**
 * Retries `connect` until NATS is reachable, because a server may start before NATS. Returns undefined if `signal`
 * aborts first.
 */
export async function waitForBroker(
  connect: () => Promise<Broker | undefined>,
  log: Logger,
  signal?: AbortSignal,
): Promise<Broker | undefined> {
  for (
    let lastReason;
    !signal?.aborted;
    await sleep(RETRY_MS, undefined, { signal }).catch(() => undefined)
  ) {
    try {
      return await connect();
    } catch (error) {
      if (!(error instanceof GroundworkError) || error.code !== 'SERVICE_UNAVAILABLE') throw error;
      if (error.message !== lastReason) log.warn(`Waiting for NATS. ${error.message}`);
      lastReason = error.message;
    }
  }
  return undefined;
}
