import { applyServerFlags, type ServerFlags } from '@groundwork/commands';
import { type Invocation, openCatalog } from '../invocation';

export async function runServeCommand(invocation: Invocation, flags: ServerFlags): Promise<void> {
  const { runGateway } = await import('@groundwork/gateway');
  await using catalog = await openCatalog(invocation);
  await runGateway(catalog, invocation.settings, invocation.log, flags);
}

export async function runReplicaCommand(
  { registry, settings, log }: Invocation,
  name: string,
  flags: ServerFlags,
): Promise<void> {
  const manifest = settings.services.find((service) => service.name === name);
  const server = await registry.services[name]?.server();
  // Commander has already checked `name` against the registry's names.
  if (!manifest || !server) throw new Error(`The registry has no service "${name}".`);
  const { runService } = await import('@groundwork/host');
  await runService(manifest, server.default, applyServerFlags(settings, flags), log);
}
