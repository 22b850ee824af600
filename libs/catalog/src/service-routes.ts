import { type Broker, type Bus, BusClient, loadBroker } from '@groundwork/bus';
import type { Call, CallPipeline } from '@groundwork/calls';
import type { Settings } from '@groundwork/config';
import type { Contract } from '@groundwork/contracts';
import type { Logger } from '@groundwork/telemetry';
import type { UpstreamClient } from '@groundwork/upstreams/core';
import { type CatalogRegistry, loadServer } from './catalog-registry';

/** Routes each call to its service: over NATS if configured, otherwise in this process. Connects lazily. */
export class ServiceRoutes implements Bus {
  readonly client: BusClient;
  /** Runs on a new connection before any call uses it. */
  onConnect: ((broker: Broker) => Promise<void>) | undefined;
  /** A failed connection or host is retried by the next call. */
  private connecting: Promise<Broker> | undefined;
  private readonly hosts = new Map<string, Promise<Bus>>();

  constructor(
    pipeline: CallPipeline,
    private readonly settings: Settings,
    private readonly log: Logger,
    private readonly registry: CatalogRegistry,
    private readonly upstreams: UpstreamClient,
  ) {
    this.client = new BusClient(pipeline, this, settings.limits);
  }

  async send(contract: Contract, input: unknown, call: Call): Promise<unknown> {
    const bus = (await this.broker())?.bus ?? (await this.getLocalBus(contract.service));
    call.signal.throwIfAborted();
    return bus.send(contract, input, call);
  }

  async ping(): Promise<void> {
    await (await this.broker())?.bus.ping();
  }

  async close(): Promise<void> {
    const buses = [...this.hosts.values(), this.connecting?.then(({ bus }) => bus)];
    await Promise.allSettled(buses.map(async (bus) => (await bus)?.close()));
  }

  broker(): Promise<Broker> | undefined {
    const { natsUrl } = this.settings;
    if (natsUrl === undefined || this.connecting) return this.connecting;
    this.connecting = loadBroker().then(async ({ Broker }) => {
      const broker = await Broker.connect(natsUrl, 'gateway', this.log);
      await this.onConnect?.(broker);
      return broker;
    });
    this.connecting.catch(() => (this.connecting = undefined));
    return this.connecting;
  }

  private getLocalBus(service: string): Promise<Bus> {
    let bus = this.hosts.get(service);
    if (!bus) {
      this.hosts.set(service, (bus = this.startHost(service)));
      bus.catch(() => this.hosts.delete(service));
    }
    return bus;
  }

  private async startHost(service: string): Promise<Bus> {
    const { hostInProcess } = await import('@groundwork/host');
    const { settings, client, upstreams } = this;
    const log = this.log.child({ service });
    return hostInProcess(
      (await loadServer(this.registry, service)).default,
      { settings, client, upstreams, log },
      service,
    );
  }
}
