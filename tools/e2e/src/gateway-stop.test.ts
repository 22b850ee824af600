import { once } from 'node:events';
import { connect } from 'node:net';
import {
  CliHarness,
  connectClient,
  HttpUpstream,
  Latch,
  StdioUpstream,
  waitUntil,
} from '@groundwork/testing';
import { MODERN_META, openStream, parseJsonContent, post } from './gateway-calls';

let groundwork, gateway, silentUpstream;
beforeAll(
  async () =>
    (silentUpstream = await new HttpUpstream({ gates: { 'tools/call': new Latch().file } }).start()),
);
afterAll(() => silentUpstream.stop());
beforeEach(async () => {
  groundwork = new CliHarness()
    .behindGateway({ s: new StdioUpstream().entry, silent: silentUpstream.entry })
    .configure({
      limits: { repositorySeconds: 3600 },
      upstreams: { silent: { timeoutSeconds: 0.6, retries: 0 } },
    });
  gateway = await groundwork.serve();
});
afterEach(() => groundwork.stopAll());

async function newConnection() {
  const socket = connect(Number(new URL(gateway.url).port), '127.0.0.1');
  await once(socket, 'connect');
  return socket;
}

async function stopAndWaitForClosedPort() {
  gateway.program.child.kill();
  await waitUntil(() =>
    expect(newConnection().then((socket) => socket.destroy())).rejects.toMatchObject({
      code: 'ECONNREFUSED',
    }),
  );
}

describe('a gateway that is told to stop', () => {
  it('finishes its calls, and waits neither for listeners nor for a connection that was never used', async () => {
    const [old, modern] = [
      await connectClient('1.x', gateway),
      await connectClient('2.x on 2026-07-28', gateway),
    ];
    await modern.listen({ toolsListChanged: true });
    const unused = (await newConnection()).resume();
    const gate = new Latch();
    const params = { name: 's_wait', arguments: { gate: gate.file }, _meta: { progressToken: 1 } };
    const running = await post(gateway, { id: 1, method: 'tools/call', params });
    gateway.program.child.kill();
    await once(unused, 'close');
    gate.open();
    expect((await gateway.program.finished).exitCode).toBe(0);
    expect(await running.text()).toMatch(/"result".*gate/);
    await Promise.all([old.close(), modern.close()]);
  });

  it('has told a listener not to use the connection of its stream again', async () => {
    const method = 'subscriptions/listen';
    const listen = {
      id: 1,
      method,
      params: { _meta: MODERN_META, notifications: { toolsListChanged: true } },
    };
    const headers = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': method };
    for (const stream of [await openStream(gateway), await post(gateway, listen, { headers })])
      expect(Object.fromEntries(stream.headers)).toMatchObject({
        'content-type': 'text/event-stream',
        connection: 'close',
      });
  });

  it.each(['2.x', '2.x on 2026-07-28'])("waits for a %s client's answer to a question", async (kind) => {
    const client = await connectClient(kind, gateway, { elicitation: {} });
    const answer = { action: 'accept', content: { name: 'Slow' } };
    client.setRequestHandler('elicitation/create', async () => {
      gateway.program.child.kill();
      await waitUntil(async () => expect((await fetch(new URL('/readyz', gateway.url))).status).toBe(503));
      // This timeout runs in the gateway and spans two of its shutdown polls, after which it must still accept calls.
      expect(parseJsonContent(await client.callTool({ name: 'silent_echo' })).error.code).toBe('TIMEOUT');
      return answer;
    });
    expect(parseJsonContent(await client.callTool({ name: 's_ask' }))).toEqual(answer);
    expect((await gateway.program.finished).exitCode).toBe(0);
    await client.close();
  });

  it.each(['2.x', '2.x on 2026-07-28'])(
    'puts no question that a %s client could not answer',
    async (kind) => {
      const client = await connectClient(kind, gateway, { elicitation: {} });
      client.setRequestHandler('elicitation/create', () => ({ action: 'decline' }));
      const gate = new Latch();
      let result;
      await new Promise(
        (onprogress) =>
          (result = client.callTool({ name: 's_ask', arguments: { gate: gate.file } }, { onprogress })),
      );
      await stopAndWaitForClosedPort();
      gate.open();
      expect(parseJsonContent(await result)).toEqual({ action: 'cancel' });
      expect((await gateway.program.finished).exitCode).toBe(0);
      await client.close();
    },
  );
});
