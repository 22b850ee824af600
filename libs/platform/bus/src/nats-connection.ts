import { GroundworkError } from '@groundwork/contracts';
import { getRootMessage } from '@groundwork/errors';
import { trustSystemCertificates } from '@groundwork/network';
import type { NatsConnection, NodeConnectionOptions } from '@nats-io/transport-node';
import { NatsConnectionImpl, setTransportFactory } from '@nats-io/transport-node/lib/nats-base-client.js';
import { nodeResolveHost, NodeTransport } from '@nats-io/transport-node/lib/node_transport.js';

/** NodeTransport leaves its socket open if the server never sends INFO, which prevents the process from exiting. */
class ClosingTransport extends NodeTransport {
  override async close(error?: Error): Promise<void> {
    await super.close(error);
    this.discard();
  }
}

/** `urls` is NATS_URL: one or more servers, the first of which may carry `user:password@` or `token@`. */
export async function connectToNats(
  urls: string,
  name: string,
  inboxPrefix?: string,
): Promise<NatsConnection> {
  const servers = urls.split(',').map(parseServerUrl);
  const hosts = servers.map(({ host }) => host);
  if (servers[0]?.protocol === 'tls:') trustSystemCertificates();
  setTransportFactory({ factory: () => new ClosingTransport(), dnsResolveFn: nodeResolveHost });
  try {
    return await NatsConnectionImpl.connect({
      name,
      ...(inboxPrefix !== undefined && { inboxPrefix }),
      servers: hosts,
      ...getSecurityOptions(servers[0]),
      timeout: 5000,
      maxReconnectAttempts: -1,
      // A server that is restarting with new users may reject this user temporarily.
      ignoreAuthErrorAbort: true,
      reconnectTimeWait: 500,
      // A crashed host does not close its connections. With the default settings, detection takes over four minutes.
      pingInterval: 3000,
      maxPingOut: 3,
      noAsyncTraces: true,
    });
  } catch (cause) {
    throw new GroundworkError({
      code: 'SERVICE_UNAVAILABLE',
      message: `NATS at ${hosts.join(', ')} cannot be reached: ${getRootMessage(cause)}.`,
      suggestion: 'Start nats-server or correct NATS_URL. Unset it to run everything in one process.',
    });
  }
}

function parseServerUrl(rawUrl: string): URL {
  const url = rawUrl.includes('://') ? rawUrl.trim() : `nats://${rawUrl.trim()}`;
  if (URL.canParse(url)) return new URL(url);
  // NATS_URL may contain a password, so the message omits its value.
  throw new GroundworkError({
    code: 'NOT_CONFIGURED',
    message: 'NATS_URL is not a URL.',
    suggestion: 'Write it as nats://host:4222, with commas between servers and any password percent-encoded.',
  });
}

function getSecurityOptions(server: URL | undefined): NodeConnectionOptions {
  const user = decodeURIComponent(server?.username ?? '');
  const pass = decodeURIComponent(server?.password ?? '');
  return {
    ...(server?.protocol === 'tls:' && { tls: {} }),
    ...(user && (pass ? { user, pass } : { token: user })),
  };
}
