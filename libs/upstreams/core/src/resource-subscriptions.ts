import type { UpstreamConnection } from './provider';

interface Subscription {
  subscriberCount: number;
  unsubscribe: Promise<(() => Promise<unknown>) | undefined> | undefined;
}

/** Holds one upstream subscription for each subscribed URI, and renews them all on each new connection. */
export class ResourceSubscriptions {
  private readonly subscriptions = new Map<string, Subscription>();
  private connection: UpstreamConnection | undefined;

  setConnection(connection: UpstreamConnection | undefined): void {
    this.connection = connection;
    for (const [uri, subscription] of this.subscriptions) subscription.unsubscribe = this.subscribe(uri);
  }

  /** Returns a function that removes this subscriber. */
  async add(uri: string): Promise<() => void> {
    const subscription = this.subscriptions.get(uri) ?? {
      subscriberCount: 0,
      unsubscribe: this.subscribe(uri),
    };
    this.subscriptions.set(uri, subscription);
    subscription.subscriberCount++;
    await subscription.unsubscribe;
    return () => {
      if (--subscription.subscriberCount > 0) return;
      this.subscriptions.delete(uri);
      // This fails on a closed connection, whose subscriptions have already ended.
      subscription.unsubscribe?.then((unsubscribe) => unsubscribe?.()).catch(() => undefined);
    };
  }

  private subscribe(uri: string): Subscription['unsubscribe'] {
    return this.connection?.subscribe(uri).catch(() => undefined);
  }
}
