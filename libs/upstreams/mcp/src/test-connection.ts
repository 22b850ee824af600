import { getUpstreamPolicy, type Settings } from '@groundwork/config';
import type { Logger } from '@groundwork/telemetry';
import {
  checkUpstreamHealth,
  ConnectionPool,
  getCatalogBlockReason,
  type ServerDefinition,
  Upstream,
} from '@groundwork/upstreams/core';
import { mcpProvider } from './mcp-provider';

export interface ConnectionTest {
  /** Whether the gateway could use the server. */
  readonly isUsable: boolean;
  /** The reason why it is unusable, or else which of its tools the policy hides. */
  readonly detail: string;
  readonly suggestion?: string;
}

/** Starts `server` as the gateway would, reads its catalog, and stops it. */
export async function testConnection(
  server: ServerDefinition,
  settings: Settings,
  log: Logger,
): Promise<ConnectionTest> {
  const lease = new ConnectionPool([mcpProvider], settings, log).acquireLease(server, 'shared-login');
  const upstream = new Upstream(lease, getUpstreamPolicy(settings.upstreams, server.name));
  try {
    await upstream.supervisor.connect().catch(() => undefined);
    const { catalog } = upstream.supervisor;
    const blockReason = catalog && getCatalogBlockReason(catalog);
    if (blockReason) return { isUsable: false, detail: blockReason };
    const { detail, suggestion } = checkUpstreamHealth(upstream, settings.configFile);
    const tools = [...(catalog?.tools.values() ?? [])];
    const hasExposedTool =
      tools.length === 0 || tools.some((tool) => upstream.evaluatePolicy(tool) === 'exposed');
    return { isUsable: catalog?.malformedTools.length === 0 && hasExposedTool, detail, suggestion };
  } finally {
    await upstream.close();
  }
}
