// Starts the server in the sandbox, and tunnels connections to it from a Unix socket that Groundwork listens on.
// The bridge opens each tunnel, so that Groundwork never connects to a path that the project's code could replace.
import { spawn } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { performance } from 'node:perf_hooks';
import { pipeline } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';

/** How long a server may listen only on ports other than PORT. It may open a debugger port first. */
const OTHER_PORT_TIMEOUT_MS = 5000;
const POLL_INTERVAL_MS = 50;

const [socket, command, network] = process.argv.slice(2);
const port = Number(process.env.PORT);

function openTunnel(host) {
  const tunnel = connect({ path: socket, allowHalfOpen: true });
  // The first byte signals that a client has connected.
  tunnel.once('readable', () => {
    if (tunnel.read(1) === null) process.exit(0);
    openTunnel(host);
    const server = connect({ host, port, allowHalfOpen: true });
    pipeline(tunnel, server, () => undefined);
    pipeline(server, tunnel, () => undefined);
  });
}

function probeHost(host) {
  return new Promise((resolve, reject) => {
    const probe = connect({ host, port }, () => {
      probe.destroy();
      resolve(host);
    }).on('error', reject);
  });
}

/**
 * Returns [] without an isolated network namespace, where a listening socket may belong to another process.
 */
async function listOtherPorts() {
  if (network !== 'isolated') return [];
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((name) => readFile(`/proc/net/${name}`, 'utf8').catch(() => '')),
  );
  const listeners = tables.join('').matchAll(/^ *\d+: \w+:(\w{4}) \w+:0000 0A /gm);
  return [...new Set(listeners.map(([, hex]) => Number.parseInt(hex, 16)))].filter((other) => other !== port);
}

/** Returns the loopback address that the server listens on. */
async function waitForServer() {
  for (let deadline = Infinity; ; await sleep(POLL_INTERVAL_MS)) {
    const otherPorts = await listOtherPorts();
    const host = await Promise.any(['127.0.0.1', '::1'].map(probeHost)).catch(() => undefined);
    if (host !== undefined) return host;
    deadline =
      otherPorts.length > 0 ? Math.min(deadline, performance.now() + OTHER_PORT_TIMEOUT_MS) : Infinity;
    if (performance.now() < deadline) continue;
    process.stderr.write(`The server listens on port ${otherPorts.join(', ')} instead of PORT.\n`);
    process.exit(1);
  }
}

spawn('/bin/sh', ['-c', command], { stdio: 'inherit' }).on('exit', (code) => process.exit(code ?? 1));
openTunnel(await waitForServer());
