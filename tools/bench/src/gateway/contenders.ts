import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  CliHarness,
  findFreePort,
  OidcIssuer,
  RunningProcess,
  waitUntil,
  WORKSPACE,
} from '@groundwork/testing';
import type { Endpoint, Era } from './load';

interface Running extends Endpoint {
  stop(): Promise<unknown>;
}

export interface Contender {
  readonly name: string;
  readonly eras: readonly Era[];
  /** Starts it in front of an echo server that has this many tools. */
  start(tools: number): Promise<Running>;
}

export const ECHO = fileURLToPath(new URL('../fixtures/echo-server.js', import.meta.url));
const PEERS = path.join(WORKSPACE, '.tools/peers');
const RESOURCE = 'https://groundwork.example/mcp';
const BOTH_ERAS: readonly Era[] = ['2025-11-25', '2026-07-28'];

export const groundwork: Contender = {
  name: 'Groundwork',
  eras: BOTH_ERAS,
  start: (tools) => startGroundwork(tools),
};

export const signedIn: Contender = {
  name: 'Groundwork with JWTs and rules',
  eras: BOTH_ERAS,
  async start(tools) {
    const issuer = await OidcIssuer.start();
    const rules = [
      { roles: 'ops', tools: '*' },
      { groups: 'dev', tools: ['research', 'github_*', 'echo*'] },
    ];
    const gateway = await startGroundwork(tools, { rules, callsPerSecond: 1e6 }, issuer.env(RESOURCE));
    const token = issuer.mint(RESOURCE, { preferred_username: 'someone@example.com', groups: ['dev'] });
    return { ...gateway, token, stop: () => gateway.stop().then(issuer.stop) };
  },
};

async function startGroundwork(tools: number, access = {}, env = {}): Promise<Running> {
  const { url, token, program } = await new CliHarness({}, env)
    .behindGateway({ echo: { command: process.execPath, args: [ECHO, String(tools)] } })
    .configure({ upstreams: { echo: { prefix: '' } }, access })
    .serve();
  return { url, token, pid: program.child.pid, stop: () => program.stop() };
}

export const mcpProxy: Contender = {
  name: 'mcp-proxy',
  eras: BOTH_ERAS,
  start: (tools) =>
    startPeer('mcp-proxy', (port) => [
      ...['--host', '127.0.0.1', '--port', port, '--server', 'stream'],
      ...['--', process.execPath, ECHO, String(tools)],
    ]),
};

export const supergateway: Contender = {
  name: 'supergateway',
  eras: ['2025-11-25'],
  start(tools) {
    if (!hasOnlyLoopback())
      throw new Error('supergateway listens on every interface, and this machine has several.');
    return startPeer('supergateway', (port) => [
      ...['--stdio', `'${process.execPath}' '${ECHO}' ${tools}`, '--outputTransport', 'streamableHttp'],
      ...['--stateful', '--logLevel', 'none', '--port', port],
    ]);
  },
};

export function hasOnlyLoopback(): boolean {
  return Object.values(networkInterfaces())
    .flat()
    .every((address) => address?.internal);
}

export function installPeers(): void {
  if (existsSync(path.join(PEERS, 'node_modules/.bin/supergateway'))) return;
  const packages = ['mcp-proxy@6.11.8', 'supergateway@4.5.0'];
  execFileSync('npm', [
    'install',
    '--prefix',
    PEERS,
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    ...packages,
  ]);
}

async function startPeer(command: string, argumentsFor: (port: string) => string[]): Promise<Running> {
  const port = String(await findFreePort());
  const url = `http://127.0.0.1:${port}`;
  const script = path.join(PEERS, 'node_modules/.bin', command);
  const program = new RunningProcess(process.execPath, [script, ...argumentsFor(port)], {
    env: {},
  });
  await waitUntil(() => fetch(url));
  return { url, pid: program.child.pid, stop: () => program.stop() };
}
