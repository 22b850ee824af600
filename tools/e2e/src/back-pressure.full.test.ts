import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { CliHarness, parseRaw, RawClient, startRawUpstream, waitUntil } from '@groundwork/testing';

const RESULT_BYTES = 5_000_000;

let groundwork;
afterEach(() => groundwork.stopAll());

async function startGateway(transport, { limits = {}, env = {} } = {}) {
  const upstream = await startRawUpstream('stdio_legacy');
  const other = await startRawUpstream('stdio_legacy');
  groundwork = new CliHarness({}, { NODE_OPTIONS: '--max-old-space-size=200', ...env })
    .behindGateway({ raw: upstream.entry, other: other.entry })
    .configure({ limits, upstreams: { raw: { retries: 0, timeoutSeconds: 3600 } } });
  const target = transport === 'HTTP' ? await groundwork.serve() : groundwork.start(['serve', '--stdio']);
  const program = target.program ?? target;
  const client = await new RawClient(target, 'legacy').connect();
  return { client, program, upstream, target };
}

const callTool = (client, name, input = {}, _meta = undefined, id = undefined) =>
  client.request('tools/call', { name, arguments: input, _meta }, id);
const getText = (response) => {
  const { content, contents } = JSON.parse(response).result;
  return (content ?? contents)[0].text;
};
const getTextLength = (response) => getText(response).length;
const readCounter = (pid, file, name) =>
  Number(new RegExp(`${name}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/${file}`, 'utf8'))[1]);
const getPeakMegabytes = ({ child }) => readCounter(child.pid, 'status', 'VmHWM') / 1000;
const waitUntilRead = ({ child }, byteCount) =>
  waitUntil(() => expect(readCounter(child.pid, 'io', 'rchar')).toBeGreaterThan(byteCount));

// Each case moves 500 MB through the gateway, which must hold only a part of it. Only Linux has these counters.
const MAX_MEGABYTES = 400;
const describeOnLinux = process.platform === 'linux' ? describe : describe.skip;

describeOnLinux.each(['stdio', 'HTTP'])('a client on %s', (transport) => {
  it('gets 100 results of 5 MB after it has stopped reading', async () => {
    const { client, program } = await startGateway(transport);
    client.pause();
    const lengths = Array.from({ length: 100 }, (_, index) =>
      (index % 2
        ? callTool(client, 'raw_large')
        : client.request('resources/read', { uri: 'raw://large' })
      ).then(getTextLength),
    );
    await waitUntilRead(program, 100 * RESULT_BYTES);
    client.resume();
    expect(await Promise.all(lengths)).toEqual(Array(100).fill(RESULT_BYTES));
    expect(getPeakMegabytes(program)).toBeLessThan(MAX_MEGABYTES);
  });

  it('gets the last of a flood of progress notifications, in order, and then the result', async () => {
    const { client, program } = await startGateway(transport);
    const steps = [];
    client.onMessage = (message) => steps.push(JSON.parse(message).params.progress);
    client.pause();
    const response = callTool(client, 'raw_flood', { count: 25_000 }, { progressToken: 1 });
    await waitUntilRead(program, 25_000 * 20_000);
    client.resume();
    expect(getText(await response)).toBe('done');
    expect(steps.at(-1)).toBe(25_000);
    expect(steps).toEqual(steps.toSorted((a, b) => a - b));
    expect(steps.length).toBeLessThan(5000);
    expect(getPeakMegabytes(program)).toBeLessThan(MAX_MEGABYTES);
  });

  it('is told when a server has stopped reading its stdin, and reaches the others', async () => {
    const { client, program, upstream } = await startGateway(transport, { env: { LOG_LEVEL: 'debug' } });
    const text = 'x'.repeat(RESULT_BYTES);
    process.kill(upstream.getPid(), 'SIGSTOP');
    const responses = Array.from({ length: 4 }, () => callTool(client, 'raw_digest', { text }));
    try {
      await program.printed(/stopped reading its stdin/);
      expect(await callTool(client, 'raw_digest', { text })).toContain('stopped reading its stdin');
      expect(getText(await callTool(client, 'other_digest', { text }))).toBe(hash('sha256', text));
    } finally {
      process.kill(upstream.getPid(), 'SIGCONT');
    }
    expect((await Promise.all(responses)).map(getText)).toEqual(Array(4).fill(hash('sha256', text)));
    expect(getText(await callTool(client, 'raw_count'))).toBe('0');
  });
});

describeOnLinux('a client on stdio', () => {
  it('sends 100 requests of 5 MB concurrently to a server that reads them', async () => {
    const { client, program } = await startGateway('stdio');
    const text = 'x'.repeat(RESULT_BYTES);
    const responses = [];
    for (let index = 0; index < 100; index++) {
      responses.push(callTool(client, 'raw_digest', { text }));
      await new Promise((resolve) => program.child.stdin.write('', resolve));
    }
    expect((await Promise.all(responses)).map(getText)).toEqual(Array(100).fill(hash('sha256', text)));
    expect(getPeakMegabytes(program)).toBeLessThan(MAX_MEGABYTES);
  });

  it('can answer and cancel while it is behind with reading', async () => {
    const { client, program } = await startGateway('stdio', { env: { LOG_LEVEL: 'debug' } });
    const question = new Promise((resolve) => (client.onMessage = resolve));
    const answered = callTool(client, 'other_ask');
    const { id } = parseRaw(await question);
    client.pause();
    const results = Array.from({ length: 6 }, () => callTool(client, 'raw_large'));
    await waitUntilRead(program, 6 * RESULT_BYTES);
    await program.printed(/(raw_large[^]*){6}/);

    void callTool(client, 'raw_large', {}, undefined, 'deferred');
    await client.send({ method: 'notifications/cancelled', params: { requestId: 'deferred' } });
    await client.send({ id, result: { action: 'decline' } });
    await program.printed(/other_ask/);
    client.resume();
    await Promise.all(results);
    expect(await answered).toContain('decline');
    expect(getText(await callTool(client, 'raw_count'))).toBe('6');
  });

  it('loses nothing when the temporary directory is missing', async () => {
    const { client, program } = await startGateway('stdio', { env: { TMPDIR: '/dev/null/missing' } });
    client.pause();
    const lengths = Array.from({ length: 6 }, () => callTool(client, 'raw_large').then(getTextLength));
    await program.printed(/Unread output stays in memory/);
    client.resume();
    expect(await Promise.all(lengths)).toEqual(Array(6).fill(RESULT_BYTES));
  });
});

it('serves other HTTP clients, and closes the responses that pass limits.unreadBytes', async () => {
  const { client, program, target } = await startGateway('HTTP', { limits: { unreadBytes: 12_000_000 } });
  const reader = await new RawClient(target, 'modern').connect();
  client.pause();
  const outcomes = Promise.allSettled(Array.from({ length: 12 }, () => callTool(client, 'raw_large')));
  await program.printed(/limits.unreadBytes/);
  expect(getTextLength(await callTool(reader, 'raw_large'))).toBe(RESULT_BYTES);
  client.resume();
  expect(new Set((await outcomes).map(({ status }) => status))).toEqual(new Set(['fulfilled', 'rejected']));
});
