import { CLIENT_KINDS, type RunningGateway } from '@groundwork/testing';
import type { Client } from '@modelcontextprotocol/client';

export const ALL_CONNECTIONS = CLIENT_KINDS.flatMap((kind) => [
  [kind, 'stdio'] as const,
  [kind, 'HTTP'] as const,
]);

export const MODERN_META = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': {},
};

/** The JSON in a result's first block: a scripted server's answer, or the gateway's envelope. */
export function parseJsonContent({ content }: { content: [{ text: string }] }): unknown {
  return JSON.parse(content[0].text);
}

/** Calls a built-in tool, and returns the envelope. */
export async function call(client: Client, name: string, input?: Record<string, unknown>): Promise<unknown> {
  return (await client.callTool({ name, arguments: input })).structuredContent;
}

export async function listToolNames(client: Client): Promise<string[]> {
  return (await client.listTools()).tools.map(({ name }) => name);
}

/** One JSON-RPC message, with no SDK in between. */
export function post(
  { url, token }: RunningGateway,
  message: object,
  init: Omit<RequestInit, 'headers'> & { headers?: Record<string, string> } = {},
): Promise<Response> {
  return fetch(url, {
    ...init,
    method: 'POST',
    body: JSON.stringify({ jsonrpc: '2.0', ...message }),
    headers: {
      authorization: `Bearer ${token}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...init.headers,
    },
  });
}

/** The header with which a 2025-era client names its session. */
export async function createSessionHeader(gateway: RunningGateway): Promise<Record<string, string>> {
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 't', version: '1' } };
  const { headers } = await post(gateway, { id: 0, method: 'initialize', params });
  return { 'mcp-session-id': headers.get('mcp-session-id') ?? '' };
}

/** Opens the notification stream of a 2025-era client. */
export function openStream({ url, token }: RunningGateway, session: object = {}): Promise<Response> {
  return fetch(url, {
    headers: { ...session, authorization: `Bearer ${token}`, accept: 'text/event-stream' },
  });
}
