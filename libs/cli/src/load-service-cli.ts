import type { ServiceCli } from '@groundwork/commands';
import type { CliRegistry } from './cli-registry';
import { auditRenderer } from './render/audit';
import { healthRenderer } from './render/health';
import { toolSearchRenderer } from './render/tool-table';

const GATEWAY_CLI: ServiceCli = { renderers: [healthRenderer, auditRenderer, toolSearchRenderer] };

/** `service` is the name in a built-in tool's contract. The gateway's tools have no registry entry. */
export async function loadServiceCli({ services }: CliRegistry, service: string): Promise<ServiceCli> {
  return (await services[service]?.cli())?.default ?? GATEWAY_CLI;
}
