import type { Caller } from '@groundwork/calls';
import type { Settings } from '@groundwork/config';
import type { Logger } from '@groundwork/telemetry';
import type { Subscriber } from '../change-feed';
import type { Dispatcher } from '../dispatcher';
import type { Subscriptions } from '../subscriptions';
import { NotificationStreams } from './notification-streams';
import type { Peers } from './peers';
import type { SessionEvent } from './session-event';
import type { ToolCallRoute } from './tool-call-route';

/** Routes a 2025-era client's session events to its calls and its stream, on whichever replica holds them. */
export class SessionRelay {
  readonly notificationStreams: NotificationStreams;
  private peers: Peers | undefined;
  private isClosed = false;

  constructor(
    subscriptions: Subscriptions,
    dispatcher: Dispatcher,
    private readonly toolCalls: ToolCallRoute,
    settings: Settings,
    private readonly log: Logger,
  ) {
    this.notificationStreams = new NotificationStreams(subscriptions);
    // The replica that received the request has already reported any error to the client.
    const onPeerEvent = (event: SessionEvent): void => void this.applyEvent(event).catch(() => undefined);
    void subscriptions.catalog.broker?.then(async (broker) => {
      if (!broker) return;
      const peersModule = await import('./peers');
      // If the gateway was stopped during start-up, its NATS connection is already closed.
      if (!this.isClosed) this.peers = new peersModule.Peers(broker, dispatcher, onPeerEvent, settings, log);
    });
  }

  /** The caller of this method must have verified that `event.session` belongs to `event.caller`. */
  async dispatchEvent(event: SessionEvent): Promise<void> {
    await this.applyEvent(event);
    try {
      this.peers?.publishEvent(event);
    } catch (error) {
      this.log.warn({ err: error }, "A client's message could not be passed to the other replicas");
    }
  }

  createSubscriber(caller: Caller, session: string): Subscriber {
    return {
      subscribe: (uri) => this.dispatchEvent({ kind: 'subscribe', caller, session, uri }),
      unsubscribe: (uri) => void this.dispatchEvent({ kind: 'unsubscribe', caller, session, uri }),
    };
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.peers?.close();
  }

  private async applyEvent(event: SessionEvent): Promise<void> {
    switch (event.kind) {
      case 'cancel':
        return this.toolCalls.cancel(event, event.id);
      case 'answer':
        return this.toolCalls.resolveElicitation(event, event.id, event.result);
      case 'subscribe':
        return this.notificationStreams.subscribe(event.caller, event.session, event.uri);
      case 'unsubscribe':
        return this.notificationStreams.unsubscribe(event.session, event.uri);
      case 'end':
        return this.notificationStreams.end(event.session);
    }
  }
}
