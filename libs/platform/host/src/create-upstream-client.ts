import type { Bus } from '@groundwork/bus';
import type { CallPipeline } from '@groundwork/calls';
import type { Settings } from '@groundwork/config';
import type { Logger } from '@groundwork/telemetry';
import { ConnectionPool, RemoteSharedUpstreams, UpstreamClient } from '@groundwork/upstreams/core';
import { mcpProvider } from '@groundwork/upstreams/mcp';

/** Creates the client of a process that is not a gateway. It reaches the shared servers over `bus`. */
export function createUpstreamClient(
  pipeline: CallPipeline,
  bus: Bus,
  settings: Settings,
  log: Logger,
): UpstreamClient {
  const pool = new ConnectionPool([mcpProvider], settings, log);
  return new UpstreamClient(pipeline, pool, new RemoteSharedUpstreams(bus));
}
