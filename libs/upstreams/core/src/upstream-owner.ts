import type { Broker } from '@groundwork/bus';
import type { CallPipeline } from '@groundwork/calls';
import type { Settings } from '@groundwork/config';
import type { Logger } from '@groundwork/telemetry';
import { ConnectionPool } from './connection-pool';
import { ExposedNames } from './exposed-names';
import { LocalSharedUpstreams } from './local-shared-upstreams';
import type { UpstreamProvider } from './provider';
import type { ServerSource } from './server-source';
import { UpstreamClient } from './upstream-client';
import { UpstreamSet } from './upstream-set';

interface UpstreamOwnerOptions {
  readonly providers: readonly UpstreamProvider[];
  readonly source: ServerSource;
  readonly pipeline: CallPipeline;
  /** Tool names that no upstream tool may take. */
  readonly reservedNames: readonly string[];
}

/** The upstream state of a gateway or a CLI: the only processes that read the MCP files and their credentials. */
export class UpstreamOwner {
  readonly servers: UpstreamSet;
  readonly toolNames: ExposedNames;
  /** For the services that this process hosts. */
  readonly client: UpstreamClient;
  private readonly pool: ConnectionPool;
  private readonly shared: LocalSharedUpstreams;
  private drainResponder: (() => Promise<void>) | undefined;

  constructor(
    { providers, source, pipeline, reservedNames }: UpstreamOwnerOptions,
    private readonly settings: Settings,
    private readonly log: Logger,
  ) {
    this.pool = new ConnectionPool(providers, settings, log);
    this.servers = new UpstreamSet(this.pool, source, settings, log);
    this.toolNames = new ExposedNames(reservedNames);
    this.shared = new LocalSharedUpstreams(this.servers, this.toolNames, pipeline, settings);
    this.client = new UpstreamClient(pipeline, this.pool, this.shared);
  }

  /** Joins the gateways' queue group, to answer the upstream calls of services in other processes. */
  async serveOnNats(broker: Broker): Promise<void> {
    const { serveSharedUpstreams } = await import('./serve-shared-upstreams');
    this.drainResponder = serveSharedUpstreams(this.shared, broker, this.settings.limits, this.log);
  }

  /** Waits for the calls that arrived over NATS. Call it before the broker is closed. */
  async drain(): Promise<void> {
    await this.drainResponder?.();
  }

  async close(): Promise<void> {
    await Promise.all([this.servers.close(), this.pool.close()]);
  }
}
