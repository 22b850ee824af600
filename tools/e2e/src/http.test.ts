import { statSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { CliHarness, startNats, waitUntil } from '@groundwork/testing';
import { HANDBOOK } from './handbook';

const call = JSON.stringify({
  jsonrpc: '2.0',
  id: 1,
  method: 'tools/call',
  params: { name: 'list_processes' },
});

// fetch does not let a caller set Host.
function send({ url, token }, { path = '/mcp', method = 'POST', body = call, ...headers } = {}) {
  const all = {
    authorization: `Bearer ${token}`,
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    ...headers,
  };
  return new Promise((resolve, reject) => {
    request(
      new URL(path, url),
      { method, agent: false, headers: JSON.parse(JSON.stringify(all)) },
      (response) =>
        resolve(
          text(response).then((body) => ({ status: response.statusCode, headers: response.headers, body })),
        ),
    )
      .on('error', reject)
      .end(method === 'POST' ? body : undefined);
  });
}

describe('the gateway on HTTP', () => {
  const groundwork = new CliHarness(HANDBOOK).configure({
    limits: { requestBytes: 1000 },
    http: { publicUrl: 'https://tools.example.com' },
  });
  let gateway;
  beforeAll(async () => (gateway = await groundwork.serve([], { LOG_LEVEL: 'trace' })));
  afterAll(() => groundwork.stopAll());

  it('listens on loopback, and keeps its token private', () => {
    expect(new URL(gateway.url).hostname).toBe('127.0.0.1');
    expect(statSync(`${groundwork.stateDirectory}/token`).mode & 0o777).toBe(0o600);
    expect(statSync(groundwork.stateDirectory).mode & 0o777).toBe(0o700);
  });

  it.each([undefined, 'Bearer', 'Bearer wrong', 'Basic YTpi'])(
    'rejects the authorization %s',
    async (authorization) => {
      for (const target of [{}, { path: '/metrics', method: 'GET' }]) {
        expect(await send(gateway, { ...target, authorization })).toMatchObject({
          status: 401,
          headers: { 'www-authenticate': expect.stringMatching(/^Bearer/) },
          body: expect.stringContaining('AUTH_FAILED'),
        });
      }
    },
  );

  it.each([
    [{ host: 'elsewhere.example' }, 403],
    [{ host: 'localhost.elsewhere.example' }, 403],
    [{ origin: 'https://elsewhere.example' }, 403],
    [{ origin: 'http://localhost:1' }, 403],
    [{ origin: 'null' }, 403],
    [{ host: 'localhost:9000' }, 200],
    [{ host: 'tools.example.com', origin: 'https://tools.example.com' }, 200],
  ])('answers %j with %i', async (headers, status) => {
    expect((await send(gateway, headers)).status).toBe(status);
  });

  it.each([
    [{ body: '{' }, 400, 'not JSON'],
    [{ body: 'x'.repeat(100_000) }, 413, 'limits.requestBytes'],
    [{ body: 'x'.repeat(100_000), 'transfer-encoding': 'chunked' }, 413, 'limits.requestBytes'],
    [{ 'content-type': 'text/plain' }, 415, 'application/json'],
    [{ path: '/' }, 404, '/mcp'],
  ])('explains bad request %#', async (options, status, explanation) => {
    expect(await send(gateway, options)).toMatchObject({
      status,
      body: expect.stringContaining(explanation),
    });
  });

  it.each(['/healthz', '/readyz'])('gives anyone only a status at %s', async (path) => {
    expect(await send(gateway, { path, method: 'GET', authorization: undefined, host: 'pod' })).toMatchObject(
      { status: 200, body: '{"status":"ok"}' },
    );
  });

  it('counts calls', async () => {
    await send(gateway);
    expect((await send(gateway, { path: '/metrics', method: 'GET' })).body).toMatch(
      /_count\{tool="list_processes",outcome="success"\} [1-9]/,
    );
  });

  it("lets another replica answer a client's next request", async () => {
    const other = await groundwork.serve();
    const params = {
      protocolVersion: '2025-06-18',
      capabilities: {},
      clientInfo: { name: 't', version: '1' },
    };
    const { headers } = await send(gateway, {
      body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'initialize', params }),
    });
    const session = { 'mcp-session-id': headers['mcp-session-id'] };
    expect((await send(other, session)).body).toContain('code-review');
    // A call is served with any session or none. Only one that the replica recognises can be ended.
    const end = async (named) => (await send(other, { ...named, method: 'DELETE' })).status;
    expect([await end({ 'mcp-session-id': 'made-up' }), await end(session)]).toEqual([405, 200]);
  });

  it('says what to do when its port is taken', async () => {
    expect(await groundwork.run(['serve', '--port', new URL(gateway.url).port])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('--port'),
    });
  });

  it('is not ready while NATS is away, and never prints its password', async () => {
    const nats = await startNats('--user', 'gateway', '--pass', 'p@ssword');
    const onNats = await groundwork.serve([], {
      NATS_URL: nats.url.replace('//', '//gateway:p%40ssword@'),
      LOG_LEVEL: 'trace',
    });
    const ready = async () => (await send(onNats, { path: '/readyz', method: 'GET' })).status;
    expect(await ready()).toBe(200);
    await nats.stop();
    await waitUntil(async () => expect(await ready()).toBe(503));
    expect(JSON.stringify([await send(onNats), await onNats.program.stop()])).not.toContain('ssword');
  });

  it('stops cleanly, having never printed its token', async () => {
    const finished = await gateway.program.stop();
    expect(finished.exitCode).toBe(0);
    expect(JSON.stringify(finished)).not.toContain(gateway.token);
  });
});
