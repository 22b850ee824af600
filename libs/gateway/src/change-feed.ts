import type { Caller } from '@groundwork/calls';
import type { ListName } from '@groundwork/catalog';
import type { Notification } from '@modelcontextprotocol/server';
import type { Release, Subscriptions } from './subscriptions';

export type Subscriber = Pick<ChangeFeed, 'subscribe' | 'unsubscribe'>;

/** Notifies one client when a list changes or a subscribed resource is updated. */
export class ChangeFeed {
  private readonly watches = new Map<string, Promise<Release>>();

  constructor(
    private readonly subscriptions: Subscriptions,
    private readonly send: (notification: Notification) => void,
  ) {
    subscriptions.catalog.on('listChanged', this.onListChanged).on('resourceUpdated', this.onResourceUpdated);
  }

  get isEmpty(): boolean {
    return this.watches.size === 0;
  }

  async subscribe(uri: string, caller: Caller): Promise<void> {
    const watch = this.watches.get(uri) ?? this.subscriptions.watch(uri, caller);
    this.watches.set(uri, watch);
    await watch.catch((error: unknown) => {
      if (this.watches.get(uri) === watch) this.watches.delete(uri);
      throw error;
    });
  }

  unsubscribe(uri: string): void {
    void this.watches.get(uri)?.then(
      (release) => release(),
      () => undefined,
    );
    this.watches.delete(uri);
  }

  close(): void {
    this.subscriptions.catalog
      .off('listChanged', this.onListChanged)
      .off('resourceUpdated', this.onResourceUpdated);
    for (const uri of this.watches.keys()) this.unsubscribe(uri);
  }

  private readonly onListChanged = (list: ListName): void =>
    this.send({ method: `notifications/${list}/list_changed` });

  private readonly onResourceUpdated = (uri: string): void => {
    if (this.watches.has(uri)) this.send({ method: 'notifications/resources/updated', params: { uri } });
  };
}
