import type { AuditLog } from '@groundwork/audit';
import type { Broker, BusClient, Replica } from '@groundwork/bus';
import type { CallRequest } from '@groundwork/calls';
import type { Settings } from '@groundwork/config';
import { type getHealth, getWorstStatus, type Output, type Service } from '@groundwork/contracts';
import { checkStateDirectory } from '@groundwork/files';
import type { UpstreamSet } from '@groundwork/upstreams/core';
import type { Plugins } from './plugins';

type Health = Output<typeof getHealth>;
export type ComponentCheck = Health['checks'][number];

interface HealthSources {
  readonly settings: Settings;
  readonly auditLog: AuditLog;
  readonly client: BusClient;
  readonly upstreams: UpstreamSet;
  readonly plugins: Plugins;
  /** Undefined without NATS, or when NATS is down, which the services' checks report. */
  readonly broker: Broker | undefined;
  /** Called once the upstreams and plugins have listed their tools. */
  readonly checkConfig: () => ComponentCheck[];
}

export async function checkHealth(
  { settings, auditLog, client, upstreams, plugins, broker, checkConfig }: HealthSources,
  request: CallRequest,
): Promise<Health> {
  const checkGroups = await Promise.all([
    ...settings.services.map((service) => checkService(service, client, request)),
    broker ? checkReplicas(broker, plugins) : [],
    checkUpstreams(upstreams),
    settings.natsUrl === undefined || broker ? checkStorage(settings, auditLog) : [],
  ]);
  const checks = [...checkGroups.flat(), ...checkConfig()];
  return { status: getWorstStatus(checks), checks };
}

async function checkService(
  { name, health }: Service,
  client: BusClient,
  request: CallRequest,
): Promise<ComponentCheck[]> {
  const envelope = await client.call(health, {}, request);
  if (envelope.success) return envelope.data.checks.map((check) => ({ component: name, ...check }));
  const { message, suggestion } = envelope.error;
  return [{ component: name, name: 'service', status: 'failed', detail: message, suggestion }];
}

/** Returns only the checks that are not ok. On NATS, a gateway stores nothing in its state directory. */
async function checkStorage(settings: Settings, auditLog: AuditLog): Promise<ComponentCheck[]> {
  const checks = await auditLog.checkHealth();
  if (settings.natsUrl === undefined) checks.unshift(checkStateDirectory(settings));
  return checks
    .filter(({ status }) => status !== 'ok')
    .map((check) => ({ component: 'groundwork', ...check }));
}

async function checkReplicas(broker: Broker, plugins: Plugins): Promise<ComponentCheck[]> {
  const [replicas] = await Promise.all([broker.registry.discoverReplicas(), plugins.join(broker)]);
  const services = [...new Set(replicas.map(({ service }) => service))].sort();
  return [
    ...services.map((service): ComponentCheck => {
      const labels = replicas.filter((replica) => replica.service === service).map(formatReplica);
      return {
        component: service,
        name: 'replicas',
        status: 'ok',
        detail: `${labels.length} running: ${labels.join(', ')}.`,
      };
    }),
    ...[...broker.registry.unreadable].map(([name, reason]): ComponentCheck => ({
      component: 'plugin',
      name,
      status: 'warning',
      detail: `Its announcement cannot be read: ${reason}`,
      suggestion: 'Send it as docs/bus.md describes.',
    })),
    ...plugins.checks.map((check) => ({ component: 'plugin', ...check })),
  ];
}

function formatReplica({ replica, version }: Replica): string {
  return version === undefined ? replica : `${replica} (${version})`;
}

async function checkUpstreams(upstreams: UpstreamSet): Promise<ComponentCheck[]> {
  await upstreams.startUp();
  return upstreams.checks.map((check) => ({
    component: 'upstream',
    ...check,
  }));
}
