import { request } from 'node:http';
import {
  CliHarness,
  createTempDirectory,
  getReferenceStdioEntry,
  getTestExecutable,
  RunningProcess,
  serveOnLoopback,
} from '@groundwork/testing';

const DEPRECATED_IN_2026_07_28 = {
  'logging-set-level': 'logging',
  'tools-call-with-logging': 'logging',
  'tools-call-sampling': 'sampling',
};

/** The suite cannot send a token. This adds one, and leaves a foreign Host or Origin for the gateway to reject. */
async function withToken({ url, token }) {
  const relay = await serveOnLoopback((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    if (headers.origin === relay.url) headers.origin = new URL(url).origin;
    const relayed = request(url, { method: incoming.method, headers }, (reply) => {
      outgoing.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.pipe(outgoing);
    });
    incoming.pipe(relayed.on('error', () => outgoing.destroy()));
    outgoing.on('close', () => relayed.destroy());
  });
  return relay;
}

it.each([
  ['2025-era', []],
  ['2026-07-28', ['--modern-only']],
])(
  'passes the official conformance suite in front of a %s server, but for deprecated features',
  async (_era, flags) => {
    const groundwork = new CliHarness()
      .behindGateway({ reference: getReferenceStdioEntry(...flags) })
      .configure({ gateway: { startupSeconds: 60 }, upstreams: { reference: { prefix: '' } } });
    const relay = await withToken(await groundwork.serve());
    const { stdout } = await new RunningProcess(
      process.execPath,
      [getTestExecutable('mcp-conformance'), 'server', '--url', `${relay.url}/mcp`],
      { cwd: createTempDirectory(), env: {} },
    ).finished;
    relay.stop();
    await groundwork.stopAll();

    const scenarios = [...stdout.matchAll(/^([✓✗]) ([\w-]+): \d+ passed/gm)];
    expect(scenarios).toHaveLength(30);
    expect(scenarios.filter(([, mark]) => mark === '✗').map(([, , name]) => name)).toEqual(
      Object.keys(DEPRECATED_IN_2026_07_28),
    );
  },
  300_000,
);
