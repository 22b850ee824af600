import { Client, type ClientCapabilities, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as StdioClientTransportV1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as StreamableHTTPClientTransportV1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { BIN, type CliHarness, type RunningGateway } from './cli-harness';

/** The official SDK's clients, as users run them. */
export const CLIENT_KINDS = ['1.x', '2.x', '2.x on 2026-07-28'] as const;
export type ClientKind = (typeof CLIENT_KINDS)[number];

type Target = CliHarness | Pick<RunningGateway, 'url' | 'token'>;

const INFO = { name: 'test', version: '1.0.0' };

/** Connects on stdio to an installation, or over HTTP to a running gateway. */
export async function connectClient(
  kind: '1.x',
  target: Target,
  capabilities?: ClientCapabilities,
): Promise<ClientV1>;
export async function connectClient(
  kind: Exclude<ClientKind, '1.x'>,
  target: Target,
  capabilities?: ClientCapabilities,
): Promise<Client>;
export async function connectClient(
  kind: ClientKind,
  target: Target,
  capabilities: ClientCapabilities = {},
): Promise<Client | ClientV1> {
  if (kind === '1.x') {
    const client = new ClientV1(INFO, { capabilities });
    await client.connect(createTransport(target, StdioClientTransportV1, StreamableHTTPClientTransportV1));
    return client;
  }
  const client = new Client(INFO, {
    capabilities,
    ...(kind !== '2.x' && { versionNegotiation: { mode: 'auto' } }),
  });
  await client.connect(createTransport(target, StdioClientTransport, StreamableHTTPClientTransport));
  return client;
}

function createTransport<Stdio, Http>(
  target: Target,
  Stdio: new (server: {
    command: string;
    args: string[];
    cwd: string;
    env: Record<string, string>;
    stderr: 'ignore';
  }) => Stdio,
  Http: new (url: URL, options: { requestInit: RequestInit }) => Http,
): Stdio | Http {
  return 'url' in target
    ? new Http(new URL(target.url), { requestInit: { headers: { authorization: `Bearer ${target.token}` } } })
    : new Stdio({
        command: process.execPath,
        args: [BIN, 'serve', '--stdio'],
        cwd: target.project,
        env: target.env,
        stderr: 'ignore',
      });
}
