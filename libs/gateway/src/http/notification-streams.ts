import type { Caller } from '@groundwork/calls';
import { ChangeFeed } from '../change-feed';
import type { Release, Subscriptions } from '../subscriptions';
import type { Reply } from './reply';

/** How long a session's subscriptions are retained while its stream is disconnected. */
const RECONNECT_MS = 60_000;

interface Listener {
  readonly release: Release;
  readonly feed: ChangeFeed;
  readonly expiryTimer: NodeJS.Timeout;
  stream?: Reply;
}

/** The GET streams that deliver change notifications to 2025-era clients. */
export class NotificationStreams {
  /** Keyed by session id. */
  private readonly listeners = new Map<string, Listener>();

  constructor(private readonly subscriptions: Subscriptions) {}

  async subscribe(caller: Caller, session: string, uri: string): Promise<void> {
    await this.getOrCreateListener(caller, session)
      .feed.subscribe(uri, caller)
      .finally(() => this.endIfUnused(session));
  }

  unsubscribe(session: string, uri: string): void {
    this.listeners.get(session)?.feed.unsubscribe(uri);
    this.endIfUnused(session);
  }

  open(caller: Caller, session: string, stream: Reply): void {
    const listener = this.getOrCreateListener(caller, session);
    listener.stream?.end();
    listener.stream = stream;
    stream.openStream();
    stream.response.once('close', () => {
      if (listener.stream !== stream) return;
      listener.stream = undefined;
      listener.expiryTimer.refresh();
      this.endIfUnused(session);
    });
  }

  end(session: string): void {
    const listener = this.listeners.get(session);
    if (!listener) return;
    this.listeners.delete(session);
    clearTimeout(listener.expiryTimer);
    listener.release();
    listener.feed.close();
    listener.stream?.end();
    listener.stream = undefined;
  }

  close(): void {
    for (const session of this.listeners.keys()) this.end(session);
  }

  private endIfUnused(session: string): void {
    const listener = this.listeners.get(session);
    if (listener?.feed.isEmpty && !listener.stream) this.end(session);
  }

  private getOrCreateListener(caller: Caller, session: string): Listener {
    const listener: Listener = this.listeners.get(session) ?? {
      release: this.subscriptions.holdStream(caller),
      feed: new ChangeFeed(this.subscriptions, (notification) => listener.stream?.send(notification)),
      expiryTimer: setTimeout(() => listener.stream ?? this.end(session), RECONNECT_MS).unref(),
    };
    this.listeners.set(session, listener);
    return listener;
  }
}
