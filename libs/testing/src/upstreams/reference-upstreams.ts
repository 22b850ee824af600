import { toNodeHandler } from '@modelcontextprotocol/node';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { type LoopbackServer, serveOnLoopback } from '../loopback-server';
import { createStubCommand } from '../stub-command';
import { createReferenceServer } from './reference-server';

export function getReferenceStdioEntry(...flags: '--modern-only'[]): { command: string; args: string[] } {
  return createStubCommand(new URL('reference-server.main.ts', import.meta.url), ...flags);
}

export function startReferenceHttpServer(): Promise<LoopbackServer> {
  const handler = toNodeHandler(createMcpHandler(createReferenceServer));
  return serveOnLoopback((request, response) => void handler(request, response));
}

/* eslint-disable @typescript-eslint/no-deprecated -- Users still run such servers. */
export function startReferenceSseServer(): Promise<LoopbackServer> {
  let session: SSEServerTransport | undefined;
  return serveOnLoopback((request, response) => {
    if (request.method === 'GET')
      void createReferenceServer().connect((session = new SSEServerTransport('/messages', response)));
    else if (request.url?.startsWith('/messages')) void session?.handlePostMessage(request, response);
    else response.writeHead(405).end();
  });
}
