import { once } from 'node:events';
import { GuardedPipeline } from '@groundwork/access';
import { Broker, BusClient, waitForBroker } from '@groundwork/bus';
import { CallPipeline, createRequestContext, LOCAL_USER } from '@groundwork/calls';
import type { Settings } from '@groundwork/config';
import { GroundworkError, type Service, toListing } from '@groundwork/contracts';
import { Store } from '@groundwork/store';
import { addGauge, type Logger, measureCalls, serveProbes } from '@groundwork/telemetry';
import type { Type } from '@nestjs/common';
import { createUpstreamClient } from './create-upstream-client';
import { NatsServer } from './nats-server';
import { startService } from './start-service';

const READINESS_TIMEOUT_MS = 5000;

/** Runs a service's Nest module as one replica in its queue group, until `stopSignal` aborts and its calls have drained. */
export async function runReplica(
  service: Service,
  module: Type,
  settings: Settings,
  log: Logger,
  stopSignal: AbortSignal,
): Promise<void> {
  const { name, instructions } = service;
  const natsUrl = requireNatsUrl(name, settings);
  const outbound = new GuardedPipeline(name, settings, log);
  const inboundPipeline = new CallPipeline(log, {
    tracer: outbound.tracer,
    maxInFlight: settings.limits.callsInFlight,
  });
  const probes = { metrics: measureCalls(inboundPipeline, [service]), isReady: () => Promise.resolve(false) };
  await using cleanup = new AsyncDisposableStack();
  cleanup.defer(await serveProbes(probes, settings.http, log));
  cleanup.defer(() => outbound.close());
  const broker = await waitForBroker(() => Broker.connect(natsUrl, name, log), log, stopSignal);
  if (!broker) return;
  const { nats, bus } = broker;
  cleanup.defer(() => bus.close());
  const runtime = {
    settings,
    log,
    client: new BusClient(outbound.pipeline, bus, settings.limits),
    upstreams: createUpstreamClient(outbound.pipeline, bus, settings, log),
  };
  const store = new Store(name, settings, log);
  const server = new NatsServer(name, nats, inboundPipeline, runtime, store);
  const app = await startService(store, module, server, runtime);
  // Only a replica that has opened its buckets can detect their loss.
  store.checkHealth().catch((error: unknown) => log.warn({ err: error }, 'The store could not be opened'));
  addGauge(probes.metrics, JOBS_GAUGE, async () =>
    (await store.getJobCounts()).map(({ count, ...labels }) => [labels, count]),
  );
  probes.isReady = async () =>
    !stopSignal.aborted && (await bus.ping().then(() => passesReadinessCheck(service, server)));
  // The announcement lets a gateway of an older build list tools that it does not know.
  const tools = service.tools.map(toListing).map(({ outputSchema, ...listing }) => listing);
  const stopAnnouncing = broker.announce({ tools, instructions });
  await nats.flush().catch(() => undefined);
  log.info('Answering calls on NATS');

  if (!stopSignal.aborted) await once(stopSignal, 'abort');
  stopAnnouncing();
  await app.close();
}

const JOBS_GAUGE = {
  name: 'jobs',
  help: 'Unfinished jobs, over all replicas.',
  labelNames: ['queue', 'status'],
};

async function passesReadinessCheck({ health, readyWhen }: Service, server: NatsServer): Promise<boolean> {
  if (readyWhen === undefined) return true;
  const origin = createRequestContext(LOCAL_USER, 'cli');
  const call = { origin, timeoutMs: READINESS_TIMEOUT_MS, signal: AbortSignal.timeout(READINESS_TIMEOUT_MS) };
  const { checks } = health.output.parse(await server.callLocalHandler(health, call));
  return checks.some(({ name, status }) => name === readyWhen && status !== 'failed');
}

function requireNatsUrl(service: string, { natsUrl }: Settings): string {
  if (natsUrl !== undefined) return natsUrl;
  throw new GroundworkError({
    code: 'NOT_CONFIGURED',
    message: `${service} needs NATS to run as a separate process, and NATS_URL is not set.`,
    suggestion: 'Set NATS_URL. Without a broker, "groundwork serve" hosts every service itself.',
  });
}
