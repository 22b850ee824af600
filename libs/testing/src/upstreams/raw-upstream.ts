import { readFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { serveOnLoopback } from '../loopback-server';
import { createStubCommand } from '../stub-command';
import { createTempDirectory } from '../temp-directory';
import { parseRaw, RawServer } from './raw-server';

/** `json` and `events` are the two response formats of Streamable HTTP. */
export type RawUpstreamKind = `${'stdio' | 'json' | 'events'}_${'legacy' | 'modern'}` | 'sse_legacy';

interface RawUpstream {
  /** For an `mcpServers` file. */
  readonly entry: object;
  /** On stdio, once it has started. */
  readonly getPid?: () => number;
  readonly stop?: () => void;
}

const EVENT_HEADERS = { 'content-type': 'text/event-stream' };

export async function startRawUpstream(kind: RawUpstreamKind): Promise<RawUpstream> {
  const [transport, era = ''] = kind.split('_');
  if (transport === 'stdio') {
    const pidFile = path.join(createTempDirectory(), 'pid');
    return {
      entry: createStubCommand(new URL('raw-server.main.ts', import.meta.url), era, pidFile),
      getPid: () => Number(readFileSync(pidFile, 'utf8')),
    };
  }
  const server = new RawServer(era === 'modern');
  const sseStreams = new Map<string | undefined, ServerResponse>();
  const handleRequest = async (request: IncomingMessage, response: ServerResponse): Promise<unknown> => {
    if (request.method !== 'POST') {
      if (transport !== 'sse') return response.writeHead(405).end();
      const endpoint = `/messages/${sseStreams.size}`;
      sseStreams.set(endpoint, response.writeHead(200, EVENT_HEADERS));
      return response.write(`event: endpoint\ndata: ${endpoint}\n\n`);
    }
    const sseStream = sseStreams.get(request.url);
    const body = await text(request);
    const { id, method } = parseRaw(body);
    if (sseStream || id === undefined || method === undefined) response.writeHead(202).end();
    else
      response.writeHead(200, transport === 'json' ? { 'content-type': 'application/json' } : EVENT_HEADERS);
    await server.receive(body, (json) => {
      if (transport !== 'json') (sseStream ?? response).write(`data: ${json}\n\n`);
      else if (parseRaw(json).method === undefined) response.write(json);
    });
    return response.end();
  };
  const http = await serveOnLoopback((request, response) => void handleRequest(request, response));
  return { entry: { type: transport === 'sse' ? 'sse' : 'http', url: http.url }, stop: () => http.stop() };
}
