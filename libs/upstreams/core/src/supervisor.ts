import { EventEmitter } from 'node:events';
import { getBackoffMs } from './backoff';
import type {
  ConnectionOptions,
  PromptsAndResources,
  UpstreamCatalog,
  UpstreamConnection,
  UpstreamProvider,
} from './provider';
import { ResourceSubscriptions } from './resource-subscriptions';
import { SERVER_STOPPED, toUpstreamError, type UpstreamError } from './upstream-error';

/** The backoff resets after a connection has stayed open for this long. */
const STABLE_CONNECTION_MS = 10_000;
const MAX_CATALOG_REREADS = 3;

type SupervisorOptions = Pick<ConnectionOptions, 'server' | 'resultBytes' | 'log' | 'logins'>;

/**
 * Maintains one connection to a server, and the server's catalog. Emits `change` when the server connects,
 * disconnects or changes its catalog.
 */
export class Supervisor extends EventEmitter<{ change: []; resourceUpdated: [uri: string] }> {
  /** Set while the server is connected. */
  connection: UpstreamConnection | undefined;
  /** The latest catalog. It outlives the connection, so that a call can be routed to the server and reconnect it. */
  catalog: UpstreamCatalog | undefined;
  /** Set while the server is disconnected because of an error. */
  lastError: UpstreamError | undefined;
  /** Whether to reconnect in the background. Otherwise only a call reconnects. */
  autoReconnect = false;
  readonly subscriptions = new ResourceSubscriptions();

  private readonly closeController = new AbortController();
  private pendingConnection: Promise<UpstreamConnection> | undefined;
  private latestConnection: UpstreamConnection | undefined;
  private reconnectTimer: NodeJS.Timeout | undefined;
  private failureCount = 0;
  private connectedAt = Infinity;
  private changeNotificationCount = 0;
  private isRefreshing = false;

  constructor(
    private readonly provider: UpstreamProvider,
    readonly options: SupervisorOptions,
  ) {
    super();
  }

  /** Concurrent callers share one attempt. Throws an UpstreamError. */
  connect(): Promise<UpstreamConnection> {
    if (this.connection) return Promise.resolve(this.connection);
    return (this.pendingConnection ??= this.openConnection().finally(
      () => (this.pendingConnection = undefined),
    ));
  }

  /** Closes `connection` after a fatal `error`, unless it has already been replaced. */
  dropConnection(connection: UpstreamConnection, error: UpstreamError): void {
    if (this.connection !== connection) return;
    void connection.close(error);
    this.handleFailure(error);
  }

  async close(): Promise<void> {
    this.closeController.abort(new Error(SERVER_STOPPED));
    clearTimeout(this.reconnectTimer);
    this.connection = undefined;
    await Promise.allSettled([this.latestConnection?.close(), this.pendingConnection]);
  }

  private async openConnection(): Promise<UpstreamConnection> {
    const { signal } = this.closeController;
    clearTimeout(this.reconnectTimer);
    let connection: UpstreamConnection | undefined;
    try {
      this.latestConnection = connection = await this.provider.openConnection({
        ...this.options,
        signal,
        onCatalogChanged: () => void this.refreshCatalog(),
        onLateList: (list) => connection && this.mergeLateList(connection, list),
        onResourceUpdated: (uri) => this.emit('resourceUpdated', uri),
        onDisconnect: (error) => connection && this.dropConnection(connection, error),
      });
      signal.throwIfAborted();
      this.catalog = await this.readStableCatalog(connection);
      signal.throwIfAborted();
    } catch (cause) {
      await connection?.close();
      const error = toUpstreamError(cause).withRequest({ unsent: true });
      this.handleFailure(error);
      throw error;
    }
    this.connection = connection;
    this.lastError = undefined;
    this.connectedAt = performance.now();
    this.subscriptions.setConnection(connection);
    this.emit('change');
    return connection;
  }

  /** Reads the catalog again, up to `remainingRereads` times, if it changed during the read. */
  private async readStableCatalog(
    connection: UpstreamConnection,
    remainingRereads = MAX_CATALOG_REREADS,
  ): Promise<UpstreamCatalog> {
    const previousCount = this.changeNotificationCount;
    const catalog = await connection.readCatalog();
    return this.changeNotificationCount === previousCount || remainingRereads === 0
      ? catalog
      : this.readStableCatalog(connection, remainingRereads - 1);
  }

  private mergeLateList(connection: UpstreamConnection, list: Partial<PromptsAndResources>): void {
    if (this.connection !== connection || !this.catalog) return;
    this.catalog = { ...this.catalog, ...list };
    this.emit('change');
  }

  private async refreshCatalog(): Promise<void> {
    const { connection } = this;
    this.changeNotificationCount++;
    if (!connection || this.isRefreshing) return;
    this.isRefreshing = true;
    try {
      this.catalog = await this.readStableCatalog(connection);
      this.emit('change');
    } catch (error) {
      // The tools may have changed, so the policy must not be evaluated against the stale catalog.
      this.dropConnection(connection, toUpstreamError(error));
    } finally {
      this.isRefreshing = false;
    }
  }

  private handleFailure(error: UpstreamError): void {
    const { server, log } = this.options;
    if (this.closeController.signal.aborted) return;
    if (performance.now() - this.connectedAt > STABLE_CONNECTION_MS) this.failureCount = 0;
    const isRepeated = error.message === this.lastError?.message;
    this.connection = undefined;
    this.lastError = error;
    this.connectedAt = Infinity;
    this.subscriptions.setConnection(undefined);
    if (this.autoReconnect) {
      const retryInMs = getBackoffMs(this.failureCount++, error);
      log[isRepeated ? 'debug' : 'warn']({ cause: error.kind, retryInMs }, error.toError(server).message);
      this.reconnectTimer = setTimeout(() => void this.connect().catch(() => undefined), retryInMs).unref();
    }
    this.emit('change');
  }
}
