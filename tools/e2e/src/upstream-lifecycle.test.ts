import {
  CliHarness,
  connectClient,
  HttpUpstream,
  isRunning,
  Latch,
  StdioUpstream,
  waitUntil,
} from '@groundwork/testing';
import { listToolNames, MODERN_META, parseJsonContent, post } from './gateway-calls';

const node = (script) => ({ command: process.execPath, args: ['-e', script] });
const behindShell = ({ command, args }) => ({
  command: 'sh',
  args: ['-c', '"$0" "$@"; exit', command, ...args],
});
const getHealthChecks = async (client) => {
  const { checks } = (await client.callTool({ name: 'get_health' })).structuredContent.data;
  return Object.fromEntries(
    checks.filter(({ component }) => component === 'upstream').map((check) => [check.name, check]),
  );
};

let groundwork, client;
beforeEach(() => (groundwork = new CliHarness()));
afterEach(async () => {
  await client?.close();
  await groundwork.stopAll();
});

describe('servers that do not start well', () => {
  it('cost the others nothing, and health names each cause', async () => {
    groundwork.configure({ gateway: { startupSeconds: 0.1 } }).behindGateway({
      missing: { command: 'no-such-program' },
      quits: node('console.error("No licence"); process.exit(7)'),
      hangs: node('process.stdin.resume()'),
      chatty: new StdioUpstream({ banner: 'Listening!\n{"level":"info"}' }).entry,
    });
    client = await connectClient('2.x', groundwork);
    expect(parseJsonContent(await client.callTool({ name: 'chatty_echo', arguments: { a: 1 } }))).toEqual({
      a: 1,
    });
    await waitUntil(async () =>
      expect(await getHealthChecks(client)).toMatchObject({
        missing: {
          status: 'failed',
          detail: expect.stringMatching(/"no-such-program" could not be started.*ENOENT/),
        },
        quits: { status: 'failed', detail: expect.stringMatching(/exited with code 7.*No licence/) },
        hangs: { status: 'warning', detail: expect.stringContaining('not answered') },
        chatty: { status: 'ok' },
      }),
    );
    expect(parseJsonContent(await client.callTool({ name: 'missing_anything' })).error.message).toContain(
      'could not be started',
    );
  });

  it('hold up the first listing of a 2026-07-28 client, but not its discovery', async () => {
    const gate = new Latch();
    const late = await new HttpUpstream({
      gates: { initialize: gate.file },
      resources: ['note://late'],
    }).start();
    groundwork.configure({ gateway: { startupSeconds: 3600 } }).behindGateway({ late: late.entry });
    const gateway = await groundwork.serve();
    const method = 'resources/list';
    const headers = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': method };
    const listing = post(gateway, { id: 1, method, params: { _meta: MODERN_META } }, { headers });
    // Two in turn, so that a listing with the timeout of a discovery would have ended.
    for (let count = 0; count < 2; count++) await (await connectClient('2.x on 2026-07-28', gateway)).close();
    gate.open();
    expect(await (await listing).text()).toContain('note://late');
    await late.stop();
  });

  it('join when they are ready', async () => {
    const gate = new Latch();
    groundwork
      .configure({ gateway: { startupSeconds: 0.05 } })
      .behindGateway({ slow: new StdioUpstream({ gates: { initialize: gate.file } }).entry });
    client = await connectClient('2.x', groundwork);
    const told = new Promise((resolve) =>
      client.setNotificationHandler('notifications/tools/list_changed', resolve),
    );
    expect(await listToolNames(client)).not.toContain('slow_echo');
    gate.open();
    await told;
    expect(await listToolNames(client)).toContain('slow_echo');
  });
});

describe('a server that crashes', () => {
  it('fails the calls in flight with the cause, runs a write once, and comes back', async () => {
    const scripted = new StdioUpstream();
    groundwork
      .configure({ upstreams: { s: { allow: ['write*'], retries: 0 } } })
      .behindGateway({ s: { ...scripted.entry, env: { API_KEY: 'hush-hush-key' } } });
    client = await connectClient('2.x', groundwork);
    const waiting = client.callTool({ name: 's_wait', arguments: { ms: 3_600_000 } });
    await waitUntil(() => expect(scripted.getCalls('wait')).toHaveLength(1));
    const results = await Promise.all([waiting, client.callTool({ name: 's_write_and_crash' })]);
    for (const result of results) {
      expect(parseJsonContent(result).error).toMatchObject({
        code: 'UPSTREAM_FAILED',
        message: expect.stringMatching(/code 3.*out of cheese \(\*\*\*\)/),
      });
    }
    expect(parseJsonContent(await client.callTool({ name: 's_echo', arguments: {} }))).toEqual({});
    expect(scripted.getCalls('write_and_crash')).toHaveLength(1);
  });
});

describe('no process is left', () => {
  const allGone = ({ pids }) => waitUntil(() => expect(pids.map(isRunning)).toEqual([false]));

  it.each(['SIGTERM', 'SIGINT', 'SIGHUP', 'the end of stdin'])('behind a shell, after %s', async (ending) => {
    const stubborn = new StdioUpstream({ stubborn: true });
    const gateway = groundwork.behindGateway({ s: behindShell(stubborn.entry) }).start(['serve', '--stdio']);
    await gateway.printed(/tools exposed/);
    expect(stubborn.pids.map(isRunning)).toEqual([true]);
    if (ending.startsWith('SIG')) gateway.child.kill(ending);
    else gateway.child.stdin.end();
    expect((await gateway.finished).exitCode).toBe(0);
    await allGone(stubborn);
  });

  it('of a server that is still starting', async () => {
    const slow = new StdioUpstream({ stubborn: true, gates: { initialize: new Latch().file } });
    const { program } = await groundwork.behindGateway({ s: behindShell(slow.entry) }).serve();
    await waitUntil(() => expect(slow.pids).toHaveLength(1));
    await program.stop();
    await allGone(slow);
  });

  it('of a server whose entry is edited, while an untouched one keeps running', async () => {
    const [before, after, untouched] = [
      new StdioUpstream({ stubborn: true }),
      new StdioUpstream(),
      new StdioUpstream(),
    ];
    client = await connectClient(
      '2.x',
      groundwork.behindGateway({ s: behindShell(before.entry), u: untouched.entry }),
    );
    await waitUntil(async () =>
      expect(await listToolNames(client)).toEqual(expect.arrayContaining(['s_echo', 'u_echo'])),
    );
    groundwork.behindGateway({ s: after.entry, u: untouched.entry });
    await waitUntil(() => expect(after.pids).toHaveLength(1));
    await allGone(before);
    expect(untouched.pids.map(isRunning)).toEqual([true]);
  });
});

describe('a server that is removed while it waits to reconnect', () => {
  it('stays gone', async () => {
    const flaky = new StdioUpstream({ exitAtOnce: true });
    client = await connectClient('2.x', groundwork.behindGateway({ flaky: flaky.entry }));
    await waitUntil(() => expect(flaky.pids.length).toBeGreaterThan(1));
    groundwork.behindGateway({});
    await waitUntil(async () => expect(await getHealthChecks(client)).not.toHaveProperty('flaky'));
    // Another server that needs more tries than that one had left shows that its turn has passed.
    const witness = new StdioUpstream({ exitAtOnce: true });
    groundwork.behindGateway({ witness: witness.entry });
    await waitUntil(() => expect(witness.pids).not.toEqual([]));
    const lives = flaky.pids.length;
    await waitUntil(() => expect(witness.pids.length).toBeGreaterThan(lives));
    expect(flaky.pids).toHaveLength(lives);
  });
});

describe('two servers that offer the same things', () => {
  it('keep distinct names and URIs, each leading to its own server', async () => {
    const server = (name) =>
      new StdioUpstream({ name, resources: ['note://same', 'agents://context'] }).entry;
    client = await connectClient('2.x', groundwork.behindGateway({ a: server('A'), b: server('B') }));
    const read = async (uri) => (await client.readResource({ uri })).contents[0];
    await waitUntil(async () => expect((await client.listResources()).resources).toHaveLength(5));
    const uris = (await client.listResources()).resources.map(({ uri }) => uri);
    const owners = await Promise.all(
      uris.slice(1).map(async (uri) => [(await read(uri)).uri, (await read(uri)).text]),
    );
    expect(owners).toEqual([
      ['note://same', 'A'],
      ['groundwork://servers/a/agents://context', 'A'],
      ['groundwork://servers/b/note://same', 'B'],
      ['groundwork://servers/b/agents://context', 'B'],
    ]);

    const links = ['note://same', 'note://unlisted'].map((uri) => ({
      type: 'resource_link',
      name: 'n',
      uri,
    }));
    const { content } = await client.callTool({
      name: 'b_reply_with',
      arguments: { result: { content: links } },
    });
    expect(await Promise.all(content.map(async ({ uri }) => (await read(uri)).text))).toEqual(['B', 'B']);
  });
});

describe('the command line', () => {
  it("lists and calls upstreams' tools, starts only the one that it needs, and stops it", async () => {
    const [needed, other] = [new StdioUpstream(), new StdioUpstream()];
    groundwork.behindGateway({ needed: needed.entry, other: other.entry });
    expect(await groundwork.run(['call', 'needed_echo', '{"a":1}'])).toEqual({
      exitCode: 0,
      stdout: '{"a":1}\n',
      stderr: '',
    });
    await groundwork.run(['process', 'list']);
    expect([needed.pids.map(isRunning), other.pids]).toEqual([[false], []]);

    expect(await groundwork.run(['call', 'needed_write'])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/^FORBIDDEN[^]*allow:/),
    });
    expect(await groundwork.run(['call', 'needed_refuse'])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('Not today'),
    });
    expect((await groundwork.run(['tools'])).stdout).toMatch(/^needed_echo +read[^]*^other_echo/m);
  });
});
