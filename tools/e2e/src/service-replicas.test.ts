import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { CliHarness, connectClient, startNats, StdioUpstream, waitUntil } from '@groundwork/testing';
import { connect } from 'nats';

const PROJECT = { 'processes/rollback.md': '# Rolling back\n' };
let nats, groundwork;
beforeEach(async () => {
  nats = await startNats();
  groundwork = new CliHarness(PROJECT, { NATS_URL: nats.url });
});
afterEach(async () => {
  await groundwork.stopAll();
  await nats.stop();
});

const read = async (client) =>
  (await client.callTool({ name: 'get_process', arguments: { name: 'rollback' } })).structuredContent;

/** Sends calls from several callers during the fault, and returns those that failed. */
async function failuresDuring(fault) {
  const client = await connectClient('2.x', await groundwork.serve());
  const envelopes = [];
  let over = false;
  const callers = [];
  const callUntilOver = async () => {
    while (!over) envelopes.push(await read(client));
  };
  const addCallers = (count) => callers.push(...Array.from({ length: count }, callUntilOver));
  addCallers(16);
  const underLoad = async () => {
    const before = envelopes.length;
    await waitUntil(() => expect(envelopes.length).toBeGreaterThan(before + 100));
  };
  await underLoad();
  await fault(underLoad, addCallers).finally(() => (over = true));
  await Promise.all(callers);
  await client.close();
  return envelopes.filter(({ success }) => !success);
}

async function watchForAbandonedCalls() {
  const listener = await connect({ servers: nats.url });
  const abandoned = listener.subscribe('groundwork.v1.cancel.*');
  return () => listener.drain().then(() => abandoned.getReceived());
}

const twoReplicas = () => Promise.all([1, 2].map(() => groundwork.startService('process-docs')));

it('fails no read when a replica is killed under load', async () => {
  const [doomed] = await twoReplicas();
  const countAbandoned = await watchForAbandonedCalls();
  const failures = await failuresDuring(async (underLoad, addCallers) => {
    // NATS picks a replica at random, so the stopped one receives none of 24 calls with a probability of 2^-24.
    doomed.child.kill('SIGSTOP');
    const listener = await connect({ servers: nats.url });
    const calls = listener.subscribe('groundwork.v1.call.process-docs.*', { max: 24 });
    await listener.flush();
    addCallers(24);
    await Array.fromAsync(calls);
    await listener.close();
    await doomed.stop('SIGKILL');
    await underLoad();
  });
  expect(failures).toEqual([]);
  expect(await countAbandoned()).toBeGreaterThan(0);
});

it('answers every call of a rolling restart at the first attempt', async () => {
  const replicas = await twoReplicas();
  const countAbandoned = await watchForAbandonedCalls();
  const failures = await failuresDuring(async (underLoad) => {
    for (const replica of replicas) {
      await groundwork.startService('process-docs');
      expect((await replica.stop()).exitCode).toBe(0);
      await underLoad();
    }
  });
  expect([failures, await countAbandoned()]).toEqual([[], 0]);
});

it('answers every request on a kept connection when a gateway stops under load', async () => {
  await groundwork.startService('process-docs');
  const { url, token, program } = await groundwork.serve();
  const agent = new Agent({ keepAlive: true });
  const headers = {
    authorization: `Bearer ${token}`,
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  };
  const body = JSON.stringify({
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name: 'list_processes' },
  });
  let answered = 0;
  const callUntilFailure = async () => {
    for (; ; answered++) {
      const [response] = await once(request(url, { method: 'POST', agent, headers }).end(body), 'response');
      await once(response.resume(), 'end');
    }
  };
  const endings = Array.from({ length: 16 }, () => callUntilFailure().catch(({ code }) => code));
  await waitUntil(() => expect(answered).toBeGreaterThan(200));
  expect((await program.stop()).exitCode).toBe(0);
  // A load balancer retries a refused connection on another replica. It cannot know whether a request that was cut off ran.
  expect(new Set(await Promise.all(endings))).toEqual(new Set(['ECONNREFUSED']));
});

it('is not ready while NATS has fallen silent without closing the connection', async () => {
  const program = groundwork.start(['service', 'process-docs', '--internal-port', '0']);
  const port = await program.printed(/"port":(\d+),"msg":"Serving probes[^]*Answering calls/);
  process.kill(nats.pid, 'SIGSTOP');
  try {
    await program.printed(/The connection to NATS is down/);
    expect((await fetch(`http://127.0.0.1:${port}/readyz`)).status).toBe(503);
  } finally {
    process.kill(nats.pid, 'SIGCONT');
  }
  await program.printed(/Reconnected to NATS/);
});

it('waits for NATS at start, is ready only while it is connected, and comes back with it', async () => {
  const { port } = new URL(nats.url);
  await nats.stop();
  const programs = [
    groundwork.start(['service', 'process-docs', '--internal-port', '0']),
    (await groundwork.serve(['--internal-port', '0'])).program,
  ];
  const ports = await Promise.all(
    programs.map((program) => program.printed(/"port":(\d+),"msg":"Serving probes/)),
  );
  const get = (path) => Promise.all(ports.map((each) => fetch(`http://127.0.0.1:${each}${path}`)));
  const statuses = async (path) => (await get(path)).map(({ status }) => status);

  for (let life = 0; life < 2; life++) {
    await nats.stop();
    await waitUntil(async () => expect(await statuses('/readyz')).toEqual([503, 503]));
    expect(await statuses('/healthz')).toEqual([200, 200]);
    nats = await startNats('-p', port);
    await waitUntil(async () => expect(await statuses('/readyz')).toEqual([200, 200]));
  }
  const url = await programs[1].printed(/serving MCP at (\S+)\n/);
  expect((await groundwork.run(['process', 'get', 'rollback', '--url', url])).stdout).toContain(
    'Rolling back',
  );
  for (const metrics of await get('/metrics'))
    expect(await metrics.text()).toContain(
      'groundwork_call_duration_seconds_count{tool="get_process",outcome="success"} 1',
    );
});

it('stops when told to, although NATS never came', async () => {
  await nats.stop();
  const service = groundwork.start(['service', 'process-docs']);
  await service.printed(/Waiting for NATS/);
  expect((await service.stop()).exitCode).toBe(0);
});

it('stops when told to, although NATS takes connections and says nothing', async () => {
  process.kill(nats.pid, 'SIGSTOP');
  try {
    const service = groundwork.start(['service', 'process-docs']);
    await service.printed(/Waiting for NATS/);
    service.child.kill();
    await waitUntil(() => expect(service.child.exitCode).toBe(0));
  } finally {
    process.kill(nats.pid, 'SIGCONT');
  }
});

it('rejects calls past its limit immediately, and reports the upstreams in its metrics', async () => {
  groundwork
    .behindGateway({ s: new StdioUpstream().entry, gone: { command: 'no-such-program' } })
    .configure({ limits: { callsInFlight: 2 } });
  const gateway = await groundwork.serve();
  const client = await connectClient('2.x', gateway);
  const stop = new AbortController();
  for (let count = 0; count < 2; count++) {
    await new Promise((onprogress) =>
      client
        .callTool({ name: 's_wait', arguments: { ms: 3_600_000 } }, { signal: stop.signal, onprogress })
        .catch(String),
    );
  }
  expect((await read(client)).error).toMatchObject({
    code: 'RATE_LIMITED',
    suggestion: expect.stringContaining('callsInFlight'),
  });
  const metrics = await fetch(new URL('/metrics', gateway.url), {
    headers: { authorization: `Bearer ${gateway.token}` },
  });
  expect((await metrics.text()).split('\n')).toEqual(
    expect.arrayContaining([
      'groundwork_calls_in_flight 2',
      'groundwork_upstream_up{server="s"} 1',
      'groundwork_upstream_up{server="gone"} 0',
    ]),
  );
  stop.abort();
  await waitUntil(async () => expect((await read(client)).error.code).toBe('SERVICE_UNAVAILABLE'));
  await client.close();
});
