import type { Catalog } from '@groundwork/catalog';
import { addGauge, measureCalls, type Probes } from '@groundwork/telemetry';

export function createGatewayProbes(catalog: Catalog, isServing: () => boolean): Probes {
  const metrics = measureCalls(catalog.pipeline, catalog.settings.services);
  addGauge(
    metrics,
    { name: 'upstream_up', help: 'Whether another MCP server is connected.', labelNames: ['server'] },
    () =>
      catalog.upstreams.all.map(({ server, supervisor }) => [
        { server: server.name },
        supervisor.connection ? 1 : 0,
      ]),
  );
  void catalog.broker?.then((broker) =>
    addGauge(
      metrics,
      { name: 'service_replicas', help: 'Replicas on NATS.', labelNames: ['service'] },
      () => {
        const services = broker?.registry.replicas.map(({ service }) => service) ?? [];
        return [...new Set([...catalog.settings.services.map(({ name }) => name), ...services])].map(
          (service) => [{ service }, services.filter((name) => name === service).length],
        );
      },
    ),
  );
  return { metrics, isReady: () => catalog.ping().then(isServing) };
}
