import path from 'node:path';
import {
  CliHarness,
  connectClient,
  RunningProcess,
  startNats,
  StdioUpstream,
  waitUntil,
  WORKSPACE,
} from '@groundwork/testing';
import { connect } from 'nats';

const READS = { inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } };

let nats, bus, groundwork, client;
const notices = [];
beforeAll(async () => {
  nats = await startNats();
  bus = await connect({ servers: nats.url });
  groundwork = new CliHarness({}, { NATS_URL: nats.url })
    .behindGateway({ wiki: new StdioUpstream().entry })
    .configure({ upstreams: { tickets: { allow: 'open_*' } } });
  client = await connectClient('1.x', await groundwork.serve());
  client.fallbackNotificationHandler = async ({ method }) => void notices.push(method);
  await client.listTools();
});
afterAll(async () => {
  await Promise.all([client.close(), bus.close(), groundwork.stopAll()]);
  await nats.stop();
});

const listed = async () => (await client.listTools()).tools.map(({ name }) => name);
const call = async (name, input = {}) =>
  (await client.callTool({ name, arguments: input })).structuredContent;
const pluginChecks = async () =>
  (await call('get_health')).data.checks.filter(({ component }) => component === 'plugin');

/** Returns the requests that it gets. */
function plugin(service, tools, reply = { type: 'result', data: service }) {
  const requests = [];
  const announce = () =>
    bus.publish(`groundwork.v1.announce.${service}`, JSON.stringify({ replica: '1', tools }));
  bus.subscribe(`groundwork.v1.call.${service}.*`, {
    callback: (_error, message) => requests.push(message.json()) && message.respond(JSON.stringify(reply)),
  });
  bus.subscribe('groundwork.v1.roll-call', { callback: announce });
  announce();
  return requests;
}

it('lists, calls and audits the example plugin while it runs, with no restart', async () => {
  const example = new RunningProcess(
    process.execPath,
    [path.join(WORKSPACE, 'examples/plugin/word-count.js')],
    {
      env: { NATS_URL: nats.url },
    },
  );
  try {
    await waitUntil(async () => expect(await listed()).toContain('count_words'));
    await waitUntil(() => expect(notices).toContain('notifications/tools/list_changed'));
    expect(await call('count_words', { text: 'one two  three' })).toMatchObject({ data: { words: 3 } });
    expect((await call('count_words', { text: 3 })).error.code).toBe('VALIDATION_ERROR');
    expect((await call('count_words', { text: 'x'.repeat(2_000_000) })).error.code).toBe('TOO_LARGE');
    const { stdout } = await groundwork.run(['call', 'count_words', '{"text":"a b"}', '--json']);
    expect(JSON.parse(stdout).data).toEqual({ words: 2 });
    expect((await call('read_audit', { tool: 'count_*' })).data.tools).toMatchObject([
      { calls: 4, failed: 2, callers: 2 },
    ]);
  } finally {
    await example.stop();
  }
  await waitUntil(async () => expect(await listed()).not.toContain('count_words'));
  expect((await call('count_words', { text: '' })).error.code).toBe('SERVICE_UNAVAILABLE');
});

it('hides a tool that is not read-only, unless the settings allow it', async () => {
  const writes = { inputSchema: { type: 'object' } };
  const requests = plugin('tickets', [
    { ...writes, name: 'open_ticket' },
    { ...writes, name: 'delete_ticket' },
  ]);
  await waitUntil(async () => expect(await listed()).toContain('open_ticket'));
  expect(await listed()).not.toContain('delete_ticket');
  expect((await call('delete_ticket')).error.code).toBe('FORBIDDEN');
  expect(requests).toEqual([]);
  expect((await call('open_ticket')).data).toBe('tickets');
  expect(requests).toMatchObject([{ origin: { caller: { id: 'token' } } }]);
});

it('rejects a name that is taken, and says why', async () => {
  plugin('first', [{ ...READS, name: 'weather' }]);
  await waitUntil(async () => expect(await listed()).toContain('weather'));
  const names = ['weather', 'get_process', 'call_tool', 'wiki_echo', 'wiki_later', 'its_own'];
  plugin(
    'a-second',
    names.map((name) => ({ ...READS, name })),
  );
  await waitUntil(async () => expect(await listed()).toContain('its_own'));

  expect(new Set(await listed()).size).toBe((await listed()).length);
  expect((await call('weather')).data).toBe('first');
  expect(
    (await pluginChecks())
      .filter(({ name }) => name === 'a-second')
      .map(({ detail }) => /by (.*)\./.exec(detail)[1]),
  ).toEqual(['first', 'Groundwork', 'Groundwork', 'the server wiki', 'the server wiki']);
});

it('reports an announcement that it cannot read', async () => {
  plugin('careless', [{ name: 'a.b >' }]);
  expect(await pluginChecks()).toContainEqual(
    expect.objectContaining({ name: 'careless', status: 'warning' }),
  );
});

it('does not publish where a plugin tells it to', async () => {
  const overheard = [];
  bus.subscribe('elsewhere', { callback: (_error, message) => overheard.push(message) });
  const question = { message: '?', requestedSchema: { type: 'object', properties: {} } };
  plugin('misleading', [{ ...READS, name: 'mislead' }], { type: 'question', question, subject: 'elsewhere' });
  await waitUntil(async () => expect(await listed()).toContain('mislead'));
  expect((await call('mislead')).error.message).toMatch(/malformed/);
  await bus.flush();
  expect(overheard).toEqual([]);
});
