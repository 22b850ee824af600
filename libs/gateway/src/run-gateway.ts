import { getTokenFile } from '@groundwork/auth';
import type { Catalog } from '@groundwork/catalog';
import { applyServerFlags, formatConnectHint, type ServerFlags, Terminal } from '@groundwork/commands';
import type { Settings } from '@groundwork/config';
import { waitForStopSignal } from '@groundwork/processes';
import type { Logger } from '@groundwork/telemetry';
import { CLIENT_NAMES } from '@groundwork/upstreams/config';
import { startStdioGateway } from './stdio-gateway';

/** Serves MCP until the process receives a stop signal or, on stdio, until the client closes stdin. */
export async function runGateway(
  catalog: Catalog,
  settings: Settings,
  log: Logger,
  flags: ServerFlags,
): Promise<void> {
  const stopped = waitForStopSignal();
  // A stdio gateway has one user's MCP servers and credentials, which must not receive other users' calls.
  catalog.serve({ sharesUpstreams: !flags.stdio });
  if (flags.stdio) {
    const gateway = startStdioGateway(catalog, settings, log);
    log.info({ project: settings.project }, 'Serving MCP on stdio');
    await Promise.race([gateway.ended, stopped]);
    await gateway.close();
  } else {
    // A dynamic import, so that the HTTP gateway does not slow start-up on stdio.
    const { HttpGateway } = await import('./http/http-gateway');
    const gateway = await HttpGateway.start(catalog, applyServerFlags(settings, flags), log);
    new Terminal().print(formatConnectionHelp(gateway.url, settings));
    await stopped;
    await gateway.close();
  }
}

function formatConnectionHelp(url: string, settings: Settings): string {
  if (settings.signIn?.mode === 'CLOUD') {
    return `Groundwork is serving MCP at ${url}

Give an MCP client that URL, and it asks its user to sign in. From a terminal:
  groundwork login ${settings.http.publicUrl ?? url}`;
  }
  const token = settings.token === undefined ? `in ${getTokenFile(settings)}` : 'GROUNDWORK_TOKEN';
  return `Groundwork is serving MCP at ${url}

To connect a client over HTTP, give it that URL and the header
  Authorization: Bearer <token>
The token is ${token}

Or let the client start Groundwork itself, which needs no token:
  ${formatConnectHint(settings, CLIENT_NAMES)}`;
}
