import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { CallPipeline, createRequestContext, LOCAL_USER } from '@groundwork/calls';
import { getUpstreamPolicy } from '@groundwork/config';
import {
  cleanUpAfterEach,
  getReferenceStdioEntry,
  HttpUpstream,
  Latch,
  serveOnLoopback,
  startReferenceSseServer,
  StdioUpstream,
  useFakeTimeouts,
  waitUntil,
} from '@groundwork/testing';
import {
  callToolWithSchema,
  checkUpstreamHealth,
  ConnectionPool,
  ExposedNames,
  toUpstreamError,
  Upstream,
  UpstreamClient,
} from '@groundwork/upstreams/core';
import pino from 'pino';
import * as z from 'zod';
import { mcpProvider } from './mcp-provider';

const request = { origin: createRequestContext(LOCAL_USER, 'cli') };
const cleanUp = cleanUpAfterEach();
let warnings, log, pool;

function createUpstream({ url, type = 'http', ...command }, policy = {}, autoReconnect = false) {
  warnings = [];
  log = pino({ level: 'warn' }, { write: (line) => warnings.push(JSON.parse(line)) });
  const transportConfig = url ? { type, url, headers: {} } : { type: 'stdio', env: {}, ...command };
  pool = new ConnectionPool([mcpProvider], { limits: { resultBytes: 250_000 } }, log);
  const lease = pool.acquireLease(
    { name: 's', transport: transportConfig, secrets: ['hush-hush'] },
    'definition',
  );
  lease.supervisor.autoReconnect = autoReconnect;
  const upstream = new Upstream(lease, { ...getUpstreamPolicy({}, 's'), allow: ['write*'], ...policy });
  cleanUp(() => upstream.close());
  return Object.assign(upstream, {
    call: (name, args, overrides) =>
      upstream.callTool({ name, arguments: args }, { ...request, ...overrides }),
  });
}

async function connectOverHttp(policy, script, autoReconnect) {
  const server = await new HttpUpstream(script).start();
  cleanUp(() => server.stop());
  const upstream = createUpstream(server.entry, policy, autoReconnect);
  await upstream.supervisor.connect();
  return { server, upstream };
}

describe('connecting', () => {
  it('uses 2026-07-28 on stdio when the server supports no other era', async () => {
    expect(await createUpstream(getReferenceStdioEntry('--modern-only')).call('test_simple_text')).toEqual({
      content: [{ type: 'text', text: 'Simple text.' }],
    });
  });

  it.each(['sse', 'http'])(
    'reaches a legacy SSE server whose entry says %s, and detects its shutdown',
    async (type) => {
      const server = await startReferenceSseServer();
      const upstream = createUpstream({ type, url: server.url });
      expect((await upstream.call('test_simple_text')).content[0].text).toBe('Simple text.');
      server.stop();
      await waitUntil(() => expect(upstream.supervisor.connection).toBeUndefined());
    },
  );

  it.each(['one by one', 'stuck'])('reads every tool once when paging is %s', async (paging) => {
    const { upstream } = await connectOverHttp({}, { paging });
    expect([...upstream.supervisor.catalog.tools.keys()]).toHaveLength(13);
  });

  it('serves a 2026-07-28 server that never acknowledges the subscription to its changes', async () => {
    const server = `require('node:readline').createInterface(process.stdin).on('line', (line) => {
      const { id, method } = JSON.parse(line);
      const result = {
        'server/discover': { supportedVersions: ['2026-07-28'], capabilities: { tools: { listChanged: true } } },
        'tools/list': { tools: [{ name: 'write', inputSchema: { type: 'object' } }] },
        'tools/call': { content: [] },
      }[method];
      const reply = result
        ? { result: { resultType: 'complete', ttlMs: 0, cacheScope: 'private', ...result } }
        : { error: { code: -32601, message: 'Method not found' } };
      if (method !== 'subscriptions/listen') console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
    })`;
    // The subscription never times out, so a call that waited for it would hang.
    using cleanup = new DisposableStack();
    cleanup.use(useFakeTimeouts());
    const upstream = createUpstream({ command: process.execPath, args: ['-e', server] }, { retries: 0 });
    expect(await upstream.call('write')).toMatchObject({ content: [] });
  });

  it('serves the tools first when the resources are slow to be listed', async () => {
    const gate = new Latch();
    const { upstream } = await connectOverHttp(
      {},
      { resources: ['slow://one'], gates: { 'resources/list': gate.file } },
    );
    expect(upstream.supervisor.catalog.resources).toEqual([]);
    expect((await upstream.call('echo')).isError).toBeUndefined();
    gate.open();
    await waitUntil(() => expect(upstream.supervisor.catalog.resources).toHaveLength(1));
  });

  it('serves the tools when the resource list is malformed', async () => {
    const { upstream } = await connectOverHttp({}, { resourceList: { nextCursor: 7 } });
    expect((await upstream.call('echo')).isError).toBeUndefined();
  });

  it('reports a malformed tool in the health check', async () => {
    const { upstream } = await connectOverHttp(
      {},
      { tools: [{ name: 'odd', annotations: { readOnlyHint: 'true' } }] },
    );
    expect(checkUpstreamHealth(upstream, 'config.yaml')).toMatchObject({
      status: 'warning',
      detail: expect.stringContaining('Left out as malformed: odd.'),
    });
  });

  it('says that the path may be wrong when the URL returns 404', async () => {
    const site = await serveOnLoopback((_request, response) => response.writeHead(404).end());
    cleanUp(site.stop);
    await expect(createUpstream({ url: site.url }).call('echo')).rejects.toMatchObject({
      message: expect.stringMatching(/HTTP 404.*path/),
      suggestion: expect.not.stringContaining('doctor'),
    });
  });

  it('reconnects in the background to a server that restarted', async () => {
    const { server, upstream } = await connectOverHttp({ retries: 0 }, {}, true);
    await server.stop();
    await expect(upstream.call('echo')).rejects.toMatchObject({ code: 'UPSTREAM_FAILED' });
    await waitUntil(() => expect(upstream.supervisor.lastError?.kind).toBe('connection_refused'));
    await server.start();
    await waitUntil(() => expect(upstream.supervisor.connection).toBeDefined());
  });
});

describe('a denied tool', () => {
  const name = 'read.secrets';
  const tools = [{ name, annotations: { readOnlyHint: true } }];

  it.each([
    [{ deny: ['s_read*'] }],
    [{ deny: ['GH_read.secrets'], prefix: 'gh' }],
    [{ deny: [new ExposedNames().assign('s', 's', name)] }],
    [getUpstreamPolicy({ S: { ...getUpstreamPolicy({}, 'S'), deny: [name] } }, 's')],
  ])(
    'is rejected when the policy names it as it is listed, or its server in another case: %j',
    async (policy) => {
      const { upstream } = await connectOverHttp(policy, { tools });
      await expect(upstream.call(name)).rejects.toMatchObject({ code: 'FORBIDDEN' });
      expect((await upstream.call('echo')).isError).toBeUndefined();
    },
  );
});

describe('a failure', () => {
  it.each([
    [401, 'AUTH_FAILED', 'auth', 1],
    [403, 'AUTH_FAILED', 'auth', 1],
    [429, 'RATE_LIMITED', 'rate_limit', 2],
    [413, 'TOO_LARGE', 'request_too_large', 1],
    [503, 'UPSTREAM_FAILED', 'unavailable', 2],
    [500, 'UPSTREAM_FAILED', 'unknown', 1],
  ])(
    'with HTTP %i is %s, caused by %s, after %i attempts at a read',
    async (status, code, cause, attempts) => {
      const { server, upstream } = await connectOverHttp();
      server.refusals.push({ status }, { status }, { status });
      await expect(upstream.call('echo')).rejects.toMatchObject({ code, details: { server: 's', cause } });
      expect(server.getCalls('echo')).toHaveLength(attempts);
    },
  );

  it('is retried no sooner than Retry-After, with a warning', async () => {
    const { server, upstream } = await connectOverHttp();
    server.refusals.push({ status: 429, headers: { 'retry-after': '1' } });
    expect((await upstream.call('echo', { a: 1 })).content[0].text).toBe('{"a":1}');
    expect(warnings).toMatchObject([{ cause: 'rate_limit', delayMs: 1000 }]);
  });

  it('is reported immediately when Retry-After is longer than a call may take', async () => {
    const { server, upstream } = await connectOverHttp();
    server.refusals.push({ status: 429, headers: { 'retry-after': '600' } });
    await expect(upstream.call('echo')).rejects.toMatchObject({ details: { retryAfterSeconds: 600 } });
  });

  it.each(['write', 'unannotated'])('of the tool %s is never retried once it was sent', async (tool) => {
    const { server, upstream } = await connectOverHttp({ trustUnannotated: true });
    server.refusals.push({ status: 503 });
    await expect(upstream.call(tool)).rejects.toMatchObject({
      suggestion: expect.stringContaining('may have run'),
    });
    expect(server.getCalls(tool)).toHaveLength(1);
  });

  it('that drops the connection after a write has run is not retried', async () => {
    const { server, upstream } = await connectOverHttp();
    await expect(upstream.call('write_and_crash')).rejects.toMatchObject({
      details: { cause: 'connection_lost' },
    });
    expect(server.getCalls('write_and_crash')).toHaveLength(1);
  });

  it('of a write that provably was never sent is retried', async () => {
    const server = await new HttpUpstream().start();
    await server.stop();
    const calling = createUpstream(server.entry, { retries: 20 }).call('write');
    await waitUntil(() => expect(warnings[0]).toMatchObject({ cause: 'connection_refused' }));
    cleanUp(() => server.stop());
    await server.start();
    await calling;
    expect(server.getCalls('write')).toHaveLength(1);
  });

  it('from an expired session fails a write, and lets later calls and retried reads succeed', async () => {
    const { server, upstream } = await connectOverHttp();
    server.forgetSessions();
    await expect(upstream.call('write')).rejects.toThrow(/no longer knows the session id/);
    expect((await upstream.call('write')).isError).toBeUndefined();
    server.forgetSessions();
    expect((await upstream.call('echo')).isError).toBeUndefined();
  });

  it('from a crash retries a read on a new process', async () => {
    const server = new StdioUpstream();
    await expect(createUpstream(server.entry).call('crash')).rejects.toThrow(/exited with code 3/);
    expect([server.getCalls('crash').length, server.pids.length]).toEqual([2, 2]);
  });

  it('from an idle server is a timeout, and sends a cancellation', async () => {
    const { server, upstream } = await connectOverHttp({ timeoutSeconds: 0.1, retries: 0 });
    await expect(upstream.call('wait', { ms: 3_600_000 })).rejects.toMatchObject({
      code: 'TIMEOUT',
      details: { cause: 'timeout' },
    });
    await waitUntil(() =>
      expect(server.received.map(({ method }) => method)).toContain('notifications/cancelled'),
    );
  });

  it('is not caused by a slow elicitation response', async () => {
    using timeouts = useFakeTimeouts();
    const upstream = createUpstream(new StdioUpstream().entry, { timeoutSeconds: 1, retries: 0 });
    const ask = async () => {
      timeouts.advanceSeconds(2);
      return { action: 'cancel' };
    };
    expect((await upstream.call('ask', {}, { elicit: ask })).content[0].text).toBe('{"action":"cancel"}');
  });

  it('is classified by its code, not its message', () => {
    const failure = (code, message) =>
      new TypeError('fetch failed', { cause: Object.assign(new Error(message), { code }) });
    expect(toUpstreamError(failure('ENOTFOUND', 'timeout 401'))).toMatchObject({
      kind: 'dns',
      retryInfo: { unsent: true },
    });
    expect(toUpstreamError(failure('SOMETHING', 'ECONNREFUSED rate limit')).kind).toBe('unknown');
  });
});

describe("an elicitation after another caller's call was abandoned", () => {
  it('is declined, since it may be for that call', async () => {
    const { upstream } = await connectOverHttp();
    const controller = new AbortController();
    const other = {
      origin: createRequestContext({ id: 'other', local: false }, 'mcp'),
      signal: controller.signal,
      onProgress: () => controller.abort(),
    };
    await expect(upstream.call('wait', { ms: 3_600_000 }, other)).rejects.toMatchObject({
      code: 'CANCELLED',
    });
    expect(
      (await upstream.call('ask', {}, { elicit: async () => ({ action: 'cancel' }) })).content[0].text,
    ).toBe('{"action":"decline"}');
  });
});

describe('a typed call', () => {
  const text = (...blocks) => ({ content: blocks.map((value) => ({ type: 'text', text: value })) });
  const Repository = z.object({ id: z.string() });
  async function callWithResult(result, reply, recognizeError) {
    const { upstream } = await connectOverHttp();
    const client = new UpstreamClient(new CallPipeline(log), pool, undefined);
    const handle = client.openPrivateServer(upstream.server, { prefix: 's' });
    cleanUp(() => handle.close());
    return callToolWithSchema(
      handle,
      { name: 'reply_with', arguments: { result }, reply, recognizeError },
      request,
    );
  }

  it.each([
    [text('one', 'two'), z.string(), 'one\ntwo'],
    [text('{"id":', '"7"}'), Repository, { id: '7' }],
    [{ content: [], structuredContent: { id: '7' } }, Repository, { id: '7' }],
  ])('reads %j', async (result, reply, value) => {
    expect(await callWithResult(result, reply)).toEqual(value);
  });

  it('rejects a reply of another shape', async () => {
    await expect(callWithResult(text('{"id":7}'), Repository)).rejects.toThrow(/not in the expected form/);
  });

  it('turns isError into a coded error, without secrets', async () => {
    const failed = { ...text('Key hush-hush is taken'), isError: true };
    const taken = (words) => ({ code: 'ALREADY_EXISTS', message: words, suggestion: 'Rename it.' });
    await expect(callWithResult(failed, z.string())).rejects.toMatchObject({
      code: 'UPSTREAM_FAILED',
      message: 's: Key *** is taken',
    });
    await expect(callWithResult(failed, z.string(), taken)).rejects.toMatchObject({ code: 'ALREADY_EXISTS' });
  });
});

describe('a server that sends too much', () => {
  async function flooding(method, status, type, opening) {
    const scripted = await new HttpUpstream().start();
    const server = await serveOnLoopback(async (request, response) => {
      const body = await text(request);
      if (body.includes(method)) {
        const endless = function* () {
          for (yield opening; ;) yield 'x'.repeat(50_000);
        };
        return Readable.from(endless()).pipe(response.writeHead(status, { 'content-type': type }));
      }
      const { headers } = request;
      const reply = await fetch(scripted.entry.url, {
        method: request.method,
        headers,
        body: body || undefined,
      });
      return response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
    });
    cleanUp(() => scripted.stop());
    cleanUp(server.stop);
    return createUpstream(server);
  }

  it.each([
    ['tools/call', 200, 'application/json', '"'],
    ['tools/call', 200, 'text/event-stream', 'data: "'],
    ['tools/call', 500, 'text/plain', ''],
    ['tools/list', 200, 'text/event-stream', 'data: "'],
  ])('is disconnected during an unbounded response to %s: %i, %s', async (...flood) => {
    await expect((await flooding(...flood)).call('echo')).rejects.toMatchObject({ code: 'TOO_LARGE' });
  });

  it('is rejected when the pages of a list exceed the limit in total', async () => {
    const tools = ['a', 'b', 'c'].map((name) => ({ name, description: 'x'.repeat(100_000) }));
    await expect(connectOverHttp({}, { tools, paging: 'one by one' })).rejects.toMatchObject({
      kind: 'too_large',
    });
  });

  it('may send any amount on one stream, in events that are within the limit', async () => {
    const { upstream } = await connectOverHttp();
    const onProgress = () => undefined;
    const { content } = await upstream.call('wait', { ms: 0, text: 'x'.repeat(500_000) }, { onProgress });
    expect(content[0].text.length).toBeGreaterThan(500_000);
  });
});
