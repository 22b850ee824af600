import { EventEmitter, once } from 'node:events';
import { tryParseExactJson } from '@groundwork/json';
import type { Logger } from '@groundwork/telemetry';
import type { Msg, NatsConnection } from '@nats-io/transport-node';
import * as z from 'zod';
import { ANNOUNCE_INTERVAL_MS, Announcement, DISCOVERY_SUBJECT, getAnnounceSubject } from './wire';

/** NATS cannot report how many replicas will respond, so discovery waits this long unless all replicas are known. */
const DISCOVERY_TIMEOUT_MS = 250;
const MAX_MISSED_ANNOUNCEMENTS = 3;

export interface Replica extends Announcement {
  readonly service: string;
}

interface Entry {
  readonly replica: Replica;
  readonly text: string;
  readonly expiryTimer: NodeJS.Timeout;
  lastSeenAt: number;
}

/**
 * Announces this replica immediately, periodically and on each discovery request. Returns a function that deregisters
 * it.
 */
export function announceReplica(
  nats: NatsConnection,
  service: string,
  announcement: Announcement,
): () => void {
  const publishAnnouncement = (body: Announcement = announcement): void => {
    if (!nats.isClosed()) nats.publish(getAnnounceSubject(service), JSON.stringify(body));
  };
  const discoverySubscription = nats.subscribe(DISCOVERY_SUBJECT, { callback: () => publishAnnouncement() });
  const announceTimer = setInterval(() => publishAnnouncement(), ANNOUNCE_INTERVAL_MS).unref();
  publishAnnouncement();
  return () => {
    clearInterval(announceTimer);
    discoverySubscription.unsubscribe();
    publishAnnouncement({ replica: announcement.replica, leaving: true });
  };
}

/** Tracks the replicas on the bus from their announcements. */
export class ServiceRegistry extends EventEmitter<{ change: []; announcement: [] }> {
  /** Keyed by service and replica id, in order of registration. */
  private readonly entries = new Map<string, Entry>();
  /** Maps a service name to the reason that its last announcement was invalid. */
  readonly unreadable = new Map<string, string>();
  /** Set after the first full discovery. From then on, announcements keep the registry complete. */
  private isComplete = false;

  constructor(
    private readonly nats: NatsConnection,
    private readonly log: Logger,
  ) {
    super();
    // Each discovery in progress adds a listener.
    this.setMaxListeners(0);
    nats.subscribe(getAnnounceSubject('*'), {
      callback: (error, message) => {
        if (error) return;
        this.receiveAnnouncement(message);
        this.emit('announcement');
      },
    });
  }

  get replicas(): Replica[] {
    return [...this.entries.values()].map(({ replica }) => replica);
  }

  /**
   * Returns the replicas that respond to a discovery request. A replica that is too busy to respond stays registered.
   */
  async discoverReplicas(): Promise<Replica[]> {
    const requestedAt = performance.now();
    const hasResponded = ({ lastSeenAt: heardAt }: Entry): boolean => heardAt >= requestedAt;
    const knowsAllReplicas = this.isComplete && this.unreadable.size === 0;
    this.unreadable.clear();
    this.nats.publish(DISCOVERY_SUBJECT);
    const signal = AbortSignal.timeout(DISCOVERY_TIMEOUT_MS);
    while (!signal.aborted && !(knowsAllReplicas && [...this.entries.values()].every(hasResponded)))
      await once(this, 'announcement', { signal }).catch(() => undefined);
    // If this process was busy, responses may still be unread in the socket. A round trip reads them.
    await this.nats.rtt().catch(() => undefined);
    this.isComplete = true;
    return [...this.entries.values()].filter(hasResponded).map(({ replica }) => replica);
  }

  private receiveAnnouncement(message: Msg): void {
    // The service name comes from the subject, because NATS permissions restrict who can publish to it.
    const service = message.subject.slice(getAnnounceSubject('').length);
    const text = message.string();
    const parsed = Announcement.safeParse(tryParseExactJson(text));
    if (!parsed.success) return this.rejectAnnouncement(service, z.prettifyError(parsed.error));

    const key = `${service} ${parsed.data.replica}`;
    const previous = this.entries.get(key);
    if (previous?.text === text) {
      previous.lastSeenAt = performance.now();
      previous.expiryTimer.refresh();
      return;
    }
    clearTimeout(previous?.expiryTimer);
    if (parsed.data.leaving) return this.removeEntry(key);
    const expiryTimer = setTimeout(
      () => this.removeEntry(key),
      MAX_MISSED_ANNOUNCEMENTS * ANNOUNCE_INTERVAL_MS,
    ).unref();
    this.entries.set(key, {
      replica: { ...parsed.data, service },
      text,
      expiryTimer,
      lastSeenAt: performance.now(),
    });
    this.emit('change');
  }

  private rejectAnnouncement(service: string, reason: string): void {
    if (this.unreadable.get(service) !== reason)
      this.log.warn({ service, reason }, 'An announcement was rejected');
    this.unreadable.set(service, reason);
  }

  private removeEntry(key: string): void {
    if (this.entries.delete(key)) this.emit('change');
  }
}
