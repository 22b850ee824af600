import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Settings } from '@groundwork/config';
import type { Registry } from 'prom-client';
import { listenOnPort } from './listen';
import type { Logger } from './logger';

export interface Probes {
  readonly metrics: Registry;
  isReady(): Promise<boolean>;
}

/** Probes are unauthenticated, so they return only a status. Returns false if `path` is not a probe. */
export function handleProbe(path: string | undefined, probes: Probes, response: ServerResponse): boolean {
  const send = (ok: boolean): void =>
    void response
      .writeHead(ok ? 200 : 503, { 'content-type': 'application/json' })
      .end(JSON.stringify({ status: ok ? 'ok' : 'unavailable' }));
  if (path === '/healthz') send(true);
  else if (path === '/readyz') probes.isReady().then(send, () => send(false));
  else return false;
  return true;
}

export async function sendMetrics({ metrics }: Probes, response: ServerResponse): Promise<void> {
  const text = await metrics.metrics();
  response.writeHead(200, { 'content-type': metrics.contentType }).end(text);
}

/** Serves the probes and the metrics on the internal port, if there is one. Returns a function that stops the server. */
export async function serveProbes(
  probes: Probes,
  { host, internalPort }: Settings['http'],
  log: Logger,
): Promise<() => void> {
  if (internalPort === undefined) return () => undefined;
  const server = createServer(({ url = '' }, response) => {
    const [path] = url.split('?', 1);
    if (path === '/metrics') sendMetrics(probes, response).catch(() => response.destroy());
    else if (!handleProbe(path, probes, response)) response.writeHead(404).end();
  });
  await listenOnPort(server, host, internalPort, '--internal-port');
  log.info({ port: (server.address() as AddressInfo).port }, 'Serving probes and metrics');
  return () => server.close().closeAllConnections();
}
