import { Broker, BusClient } from '@groundwork/bus';
import { CallPipeline, createRequestContext } from '@groundwork/calls';
import { loadSettings } from '@groundwork/config';
import { createLogger } from '@groundwork/telemetry';
import {
  createTempDirectory,
  startNats,
  startTypeScript,
  useFakeTimeouts,
  waitUntil,
} from '@groundwork/testing';
import { connect, createInbox } from 'nats';
import * as probe from './fixtures/probe-service';
import { hostInProcess } from './host';

const log = createLogger('silent');
const settings = await loadSettings({}, { GROUNDWORK_HOME: createTempDirectory() });
const origin = createRequestContext({ id: 'ada', local: false }, 'mcp');
/** Heartbeats are 500 ms apart, so this many exceed the heartbeat timeout of 2.5 s. */
const HEARTBEATS_PAST_TIMEOUT = 7;
const dedicatedBuses = new AsyncDisposableStack();
afterAll(() => dedicatedBuses.disposeAsync());

function createCaller(bus) {
  return (contract, text, { limits = {}, ...request } = {}) =>
    new BusClient(new CallPipeline(log), bus, { ...settings.limits, ...limits }).call(
      contract,
      { text },
      { origin, ...request },
    );
}

async function startInProcessBus() {
  const client = new BusClient(
    new CallPipeline(log),
    { send: (...call) => bus.send(...call) },
    settings.limits,
  );
  const bus = await hostInProcess(probe.ProbeModule, { settings, log, client });
  return {
    call: createCaller(bus),
    send: bus.send,
    waitForHeartbeats: async () => undefined,
    kill: () => bus.close(),
    close: () => bus.close(),
  };
}

/** If a replica fails to start, the other processes are stopped. */
async function startNatsBus(count = 1) {
  await using cleanup = new AsyncDisposableStack();
  const nats = cleanup.adopt(await startNats(), (server) => server.stop());
  const env = { NATS_URL: nats.url, GROUNDWORK_HOME: settings.home };
  const replicas = Array.from({ length: count }, () =>
    startTypeScript(new URL('fixtures/probe-replica.ts', import.meta.url), env),
  );
  const kill = (signal = 'SIGKILL') => Promise.all(replicas.map((replica) => replica.stop(signal)));
  cleanup.defer(kill);
  await Promise.all(replicas.map((replica) => replica.printed(/Answering/)));
  const { bus } = await Broker.connect(nats.url, 'gateway', log);
  cleanup.defer(() => bus.close());
  const client = cleanup.adopt(await connect({ servers: nats.url }), (connection) => connection.close());
  const resources = cleanup.move();
  return {
    client,
    call: createCaller(bus),
    send: (...call) => bus.send(...call),
    waitForHeartbeats: (heartbeatCount) => waitForHeartbeats(client, heartbeatCount),
    kill,
    close: () => resources.disposeAsync(),
  };
}

/** Resolves when one call in flight has had `heartbeatCount` more heartbeats. */
async function waitForHeartbeats(client, heartbeatCount) {
  const counts = new Map();
  for await (const reply of client.subscribe('_INBOX.gateway.>')) {
    if (reply.string() !== '{"type":"alive"}') continue;
    counts.set(reply.subject, (counts.get(reply.subject) ?? 0) + 1);
    if (counts.get(reply.subject) === heartbeatCount) return;
  }
}

/** Starts a bus for one test. A test that times out never reaches a `finally`, so `afterAll` closes it too. */
async function startDedicatedBus(start) {
  const bus = await start();
  dedicatedBuses.defer(bus.close);
  return { ...bus, [Symbol.asyncDispose]: bus.close };
}

describe.each([
  ['in process', startInProcessBus],
  ['over NATS', startNatsBus],
])('the bus %s', (_name, start) => {
  let bus;
  beforeAll(async () => (bus = await start()));
  afterAll(() => bus?.close());

  it('matches each of 200 concurrent calls with its result', async () => {
    const texts = Array.from({ length: 200 }, (_, index) => `call ${index}`);
    const results = await Promise.all(texts.map((text) => bus.call(probe.echo, text)));
    expect(results.map(({ data }) => data.text)).toEqual(texts);
  });

  it('keeps the code, suggestion and details of an error', async () => {
    expect((await bus.call(probe.throwCodedError, 'No.')).error).toEqual({
      code: 'FORBIDDEN',
      message: 'No.',
      suggestion: 'Ask.',
      details: { why: [1] },
    });
  });

  it('hides the message of an unexpected error, and reports the trace id', async () => {
    const { error } = await bus.call(probe.throwPlainError, 'secret');
    expect(error).toMatchObject({
      code: 'INTERNAL_ERROR',
      suggestion: expect.stringContaining(origin.traceId),
    });
    expect(JSON.stringify(error)).not.toContain('secret');
  });

  it('rejects invalid input', async () => {
    expect((await bus.call(probe.echo, 5)).error).toMatchObject({
      code: 'VALIDATION_ERROR',
      details: [{ field: 'text' }],
    });
  });

  it.concurrent(
    'delivers progress in order, and waits for a slow handler that sends heartbeats',
    async () => {
      const received = [];
      const pendingCall = bus.call(probe.waitForRelease, 'slow', {
        onProgress: (progress) => received.push(progress),
      });
      await Promise.race([pendingCall, bus.waitForHeartbeats(HEARTBEATS_PAST_TIMEOUT)]);
      await bus.call(probe.release, 'slow');
      expect((await pendingCall).data).toEqual({ text: 'done' });
      expect(received).toEqual([
        { progress: 1, total: 2, message: 'half' },
        { progress: 2, total: 2 },
      ]);
    },
  );

  it('times out, names the setting, and aborts the handler', async () => {
    using timeouts = useFakeTimeouts();
    const { error } = await bus.call(probe.waitForAbort, 'late', {
      limits: { querySeconds: 3600 },
      onProgress: () => timeouts.advanceSeconds(3600),
    });
    expect(error).toMatchObject({
      code: 'TIMEOUT',
      suggestion: expect.stringContaining('limits.querySeconds'),
    });
    await waitUntil(async () => expect((await bus.call(probe.wasAborted, 'late')).data.text).toBe('true'));
  });

  it('cancels, and aborts the handler', async () => {
    const controller = new AbortController();
    const { error } = await bus.call(probe.waitForAbort, 'cancelled', {
      signal: controller.signal,
      onProgress: () => controller.abort(),
    });
    expect(error.code).toBe('CANCELLED');
    await waitUntil(async () =>
      expect((await bus.call(probe.wasAborted, 'cancelled')).data.text).toBe('true'),
    );
  });

  it('returns SERVICE_UNAVAILABLE for a contract with no handler', async () => {
    expect((await bus.call({ ...probe.echo, name: 'absent' }, '')).error).toMatchObject({
      code: 'SERVICE_UNAVAILABLE',
      message: 'No running probe service answers absent.',
    });
  });

  it('transfers 4 MB requests and results concurrently', async () => {
    const texts = ['é', '語', 'x'].map((letter) => letter.repeat(4_200_000 / Buffer.byteLength(letter)));
    const results = await Promise.all(texts.map((text) => bus.call(probe.echo, text)));
    expect(results.map(({ data }, index) => data.text === texts[index])).toEqual([true, true, true]);
  });

  it('rejects a request or result over its size limit, and names the limit', async () => {
    const expectedError = (limit) => ({ code: 'TOO_LARGE', suggestion: expect.stringContaining(limit) });
    expect((await bus.call(probe.echo, 'x'.repeat(8_000_001))).error).toMatchObject(
      expectedError('limits.requestBytes'),
    );
    expect((await bus.call(probe.repeat, '6000000')).error).toMatchObject(
      expectedError('limits.resultBytes'),
    );
  });

  it("lets a handler call another contract on its caller's behalf", async () => {
    expect((await bus.call(probe.relay, '')).data.text).toMatch(/^ada at/);
  });

  it("lets a job call a contract on its owner's behalf, after the call that started it", async () => {
    const controller = new AbortController();
    expect((await bus.call(probe.startJob, 'later', { signal: controller.signal })).data.text).toBe('true');
    controller.abort();
    await bus.call(probe.release, 'later');
    await waitUntil(async () =>
      expect((await bus.call(probe.getJobResult, 'later')).data.text).toMatch(/^ada at/),
    );
  });

  describe.each([
    ['a handler', probe.elicit],
    ['a nested handler', probe.relayElicit],
  ])('an elicitation from %s', (_source, contract) => {
    const getElicitationResult = async (request, text = 'May I?') =>
      JSON.parse((await bus.call(contract, text, request)).data.text);

    it('reaches the client that made the call', async () => {
      const ask = async ({ message }) => ({ action: 'accept', content: { message } });
      const texts = ['a', 'b', 'x'.repeat(1_500_000)];
      const results = await Promise.all(texts.map((text) => getElicitationResult({ elicit: ask }, text)));
      expect(results.map(({ content }, index) => content.message === texts[index])).toEqual([
        true,
        true,
        true,
      ]);
    });

    it('distinguishes a decline, a client without elicitation and a client error', async () => {
      expect(await getElicitationResult({ elicit: async () => ({ action: 'decline' }) })).toEqual({
        action: 'decline',
      });
      expect(await getElicitationResult({ elicit: async () => undefined })).toBe('cannot ask');
      expect(await getElicitationResult({})).toBe('cannot ask');
      expect(await getElicitationResult({ elicit: () => Promise.reject(new Error('Gone')) })).toEqual({
        action: 'cancel',
      });
    });

    it('is aborted when the call is cancelled', async () => {
      const controller = new AbortController();
      const ask = () => new Promise(() => controller.abort());
      expect(
        (await bus.call(contract, contract.name, { elicit: ask, signal: controller.signal })).error.code,
      ).toBe('CANCELLED');
      await waitUntil(async () =>
        expect((await bus.call(probe.wasAborted, contract.name)).data.text).toBe('true'),
      );
    });
  });

  it('pauses the call timeout only during an elicitation', async () => {
    using timeouts = useFakeTimeouts();
    const ask = async () => {
      timeouts.advanceSeconds(7200);
      return { action: 'accept' };
    };
    const request = {
      elicit: ask,
      onProgress: () => timeouts.advanceSeconds(3600),
      limits: { querySeconds: 3600 },
    };
    expect((await bus.call(probe.elicit, 'May I?', request)).data).toEqual({ text: '{"action":"accept"}' });
    expect((await bus.call(probe.elicit, 'never-return', request)).error.code).toBe('TIMEOUT');
  });

  it.concurrent('pauses the replica-side timeout during an elicitation', async () => {
    const ask = () => bus.waitForHeartbeats(HEARTBEATS_PAST_TIMEOUT).then(() => ({ action: 'accept' }));
    // `send` bypasses the caller's timeout. The replica's is `timeoutMs` plus 2.5 s.
    const call = { origin, elicit: ask, timeoutMs: 1, signal: new AbortController().signal };
    expect(await bus.send(probe.elicit, { text: 'May I?' }, call)).toEqual({ text: '{"action":"accept"}' });
  });

  it.concurrent('detects a replica that dies mid-call before the call times out', async () => {
    await using dedicatedBus = await startDedicatedBus(start);
    const { error } = await dedicatedBus.call(probe.waitForAbort, '', {
      onProgress: () => void dedicatedBus.kill(),
    });
    expect(error).toMatchObject({
      code: 'SERVICE_UNAVAILABLE',
      message: expect.stringContaining('stopped answering'),
    });
  });
});

describe('replicas on NATS', () => {
  let bus;
  beforeAll(async () => (bus = await startNatsBus(2)));
  afterAll(() => bus?.close());

  it('are load-balanced', async () => {
    const results = await Promise.all(Array.from({ length: 60 }, () => bus.call(probe.whoami, '')));
    expect(new Set(results.map(({ data }) => data.text)).size).toBe(2);
  });

  it('receive all chunks of a large request on one replica', async () => {
    const text = 'x'.repeat(3_000_000);
    const results = await Promise.all(Array.from({ length: 6 }, () => bus.call(probe.echo, text)));
    expect(results.map(({ data }) => data.text.length)).toEqual(Array(6).fill(text.length));
  });

  it('respond to a plain NATS client that follows the documented protocol, and reject one that does not', async () => {
    const sendRequest = async (body) => {
      const replies = bus.client.subscribe(createInbox());
      bus.client.publish('groundwork.v1.call.probe.echo', body, { reply: replies.getSubject() });
      for await (const reply of replies) if (reply.json().type !== 'alive') return reply.json();
    };
    const validReply = await sendRequest(
      JSON.stringify({ input: { text: 'hi' }, origin, timeoutMs: 600_000 }),
    );
    const invalidReply = await sendRequest('not JSON');
    expect(validReply).toEqual({ type: 'result', data: { text: 'hi' } });
    expect(invalidReply).toMatchObject({ type: 'error', error: { code: 'VALIDATION_ERROR' } });
  });

  it('cancel an elicitation when the caller has disconnected', async () => {
    const { client } = bus;
    const replies = client.subscribe('gone');
    const request = { input: { text: 'Anyone?' }, origin, timeoutMs: 600_000, canAsk: true };
    client.publish('groundwork.v1.call.probe.elicit', JSON.stringify(request), { reply: 'gone' });
    const received = [];
    for await (const reply of replies) {
      if (reply.json().type !== 'alive' && received.push(reply.json()) === 2) break;
    }
    expect(received).toMatchObject([{ question: { message: 'Anyone?' } }, { error: { code: 'CANCELLED' } }]);
  });

  it.each([
    ['read', { success: true }, 2],
    ['write', { error: { suggestion: expect.stringContaining('may have been made') } }, 1],
  ])('retry only a read when one dies mid-call: %s', async (effect, expectedEnvelope, attemptCount) => {
    await using pair = await startDedicatedBus(() => startNatsBus(2));
    const pids = [];
    const onProgress = ({ message }) =>
      process.kill(Number(message), pids.push(message) === 1 ? 'SIGKILL' : 'SIGUSR2');
    const envelope = await pair.call({ ...probe.waitForSignal, effect }, '', { onProgress });
    expect(envelope).toMatchObject(expectedEnvelope);
    expect(new Set(pids).size).toBe(attemptCount);
  });

  it('finish a call in flight after SIGTERM', async () => {
    const started = Promise.withResolvers();
    const pendingCall = bus.call(probe.waitForSignal, 'done', { onProgress: started.resolve });
    const pid = Number((await started.promise).message);
    void bus.kill('SIGTERM');
    await waitUntil(async () =>
      expect((await bus.call(probe.echo, '')).error?.code).toBe('SERVICE_UNAVAILABLE'),
    );
    await Promise.race([pendingCall, bus.waitForHeartbeats(2).then(() => process.kill(pid, 'SIGUSR2'))]);
    expect((await pendingCall).data).toEqual({ text: 'done' });
  });
});
