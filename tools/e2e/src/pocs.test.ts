import { once } from 'node:events';
import { chmodSync, existsSync, watch } from 'node:fs';
import {
  CliHarness,
  connectClient,
  createTempDirectory,
  FakeEntra,
  runInTerminal,
  startNats,
} from '@groundwork/testing';
import { call } from './gateway-calls';
import { logIn } from './login-helpers';

const TEST =
  "import test from 'node:test';\nimport { n } from '../src/n.js';\ntest('is two', (t) => t.assert.equal(n, 2));\n";
const code = (n) => ({ path: 'src/n.js', content: `export const n = ${n};` });

describe.each(['in one process', 'with NATS'])('a PoC %s', (mode) => {
  const groundwork = new CliHarness();
  let nats, local, remote, agrees;

  beforeAll(async () => {
    if (mode === 'with NATS') {
      nats = await startNats();
      groundwork.env.NATS_URL = nats.url;
      await Promise.all(
        [1, 2].map(() => groundwork.startService('poc-runner', { GROUNDWORK_HOME: createTempDirectory() })),
      );
    }
    const gateway = await groundwork.serve();
    [local, remote] = await Promise.all([
      connectClient('2.x', groundwork, { elicitation: {} }),
      connectClient('1.x', gateway),
    ]);
    local.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { confirm: agrees } }));
  });
  afterAll(async () => {
    await Promise.all([local.close(), remote.close()]);
    await groundwork.stopAll();
    await nats?.stop();
  });

  it('goes from failing to passing, through HTTP, stdio and the CLI', async () => {
    expect((await call(remote, 'create_project', { name: 'demo' })).data.files).toContain('.gitignore');
    const files = [{ path: 'test/n.test.js', content: TEST }, code(1)];
    const failing = await call(remote, 'test_project', { name: 'demo', files });
    expect(failing.data).toMatchObject({
      status: 'failing',
      tests: { failures: [{ file: 'test/n.test.js', line: 3 }] },
    });
    expect(
      (await call(local, 'test_project', { name: 'demo', files: [code(2)], summary: 'Count' })).data.status,
    ).toBe('passing');

    const { stdout } = await groundwork.run(['project', 'status', 'demo']);
    expect(stdout).toMatch(
      /1 {2}██x +failing {2}2 passed, 1 failed.*\n +2 {2}███ +passing {2}3 passed, 0 failed {2}Count/,
    );
    const count = async (filter) => (await call(remote, 'list_projects', { filter })).data.total;
    expect([await count('local'), await count('published')]).toEqual([1, 0]);
  });

  it('serves its files as resources', async () => {
    const read = async (path) =>
      (await remote.readResource({ uri: `groundwork://projects/demo${path}` })).contents[0].text;
    expect(await read('')).toContain('src/n.js');
    expect(await read('/src/n.js')).toBe(code(2).content);
    await expect(read('/.git/config')).rejects.toThrow(/no file/);
  });

  it('previews it from the sandbox', async () => {
    const preview = groundwork.start(['project', 'preview', 'demo']);
    const url = await preview.printed(/demo is at (\S+)\n/);
    const answers = await Promise.all([1, 2, 3].map(async () => (await fetch(`${url}/health`)).json()));
    expect(answers).toEqual(Array(3).fill({ status: 'ok' }));
    await preview.stop();
    await expect(fetch(url)).rejects.toThrow();
  });

  it("unlocks a test only on a user's yes", async () => {
    const request = { name: 'demo', path: 'test/n.test.js' };
    const remove = () =>
      call(remote, 'test_project', { name: 'demo', files: [{ path: request.path, content: null }] });
    agrees = false;
    for (const client of [remote, local])
      expect((await call(client, 'unlock_test', request)).error.code).toBe('CONSENT_REQUIRED');
    expect((await remove()).error).toMatchObject({
      code: 'FORBIDDEN',
      suggestion: expect.stringContaining('unlock_test'),
    });
    agrees = true;
    await call(local, 'unlock_test', request);
    expect((await remove()).data).toMatchObject({ status: 'passing', tests: { total: 2 } });
  });

  it('deletes it after asking on the terminal', async () => {
    expect((await groundwork.run(['project', 'delete', 'demo'])).stderr).toContain('CONSENT_REQUIRED');
    const answers = [[/Delete it/, 'y']];
    expect((await runInTerminal(groundwork, ['project', 'delete', 'demo'], answers)).stdout).toContain(
      'Deleted demo.',
    );
    expect((await call(remote, 'get_project_status', { name: 'demo' })).error.code).toBe('PROJECT_NOT_FOUND');
  });
});

it('loses no acknowledged iteration to kill -9', async () => {
  const groundwork = new CliHarness();
  const { path } = JSON.parse((await groundwork.run(['project', 'create', 'demo', '--json'])).stdout).data;
  const acknowledged = [];
  // The next iteration is killed as it starts, as it writes its commit, and as it updates the directory.
  for (const [round, watchedDirectory] of [undefined, `${path}/.git/objects`, path].entries()) {
    const client = await connectClient('2.x', groundwork);
    const write = async (path) => {
      expect(
        (await call(client, 'test_project', { name: 'demo', files: [{ path, content: '' }] })).success,
      ).toBe(true);
      acknowledged.push(path);
    };
    const writes = ['a', 'b', 'c'].map((name) => write(`${round}${name}.txt`));
    await Promise.race(writes);
    if (watchedDirectory !== undefined) {
      const watcher = watch(watchedDirectory);
      await Promise.race([once(watcher, 'change'), Promise.all(writes)]);
      watcher.close();
    }
    process.kill(client.transport.pid, 'SIGKILL');
    await Promise.allSettled(writes);
  }
  expect((await groundwork.run(['project', 'test', 'demo'])).stdout).toContain('passing');
  expect(acknowledged.filter((file) => !existsSync(`${path}/${file}`))).toEqual([]);
});

describe('with sign-in', () => {
  let entra, groundwork;
  beforeAll(async () => (entra = await FakeEntra.start()));
  afterEach(() => groundwork.stopAll());
  afterAll(() => entra.stop());

  it("previews the signed-in user's project, and records it", async () => {
    groundwork = new CliHarness({}, entra.env('LOCAL'));
    expect((await groundwork.run(['project', 'preview', 'demo'])).stderr).toContain('AUTH_FAILED');
    await logIn(groundwork);
    await groundwork.run(['project', 'create', 'demo']);
    const preview = groundwork.start(['project', 'preview', 'demo']);
    await preview.printed(/demo is at (\S+)\n/);
    await preview.stop();
    const { stdout } = await groundwork.run(['audit', '--tool', 'preview_project', '--json']);
    expect(JSON.parse(stdout).data.events).toMatchObject([
      { outcome: 'AUTH_FAILED' },
      { event: 'command_invoked', callerName: expect.stringContaining('ada') },
      { outcome: 'success' },
    ]);
  });

  it('lets only its owner delete a shared project, whose name stays free for others', async () => {
    const rules = [{ everyone: true, tools: ['*_project', 'list_projects'], pocs: ['team-*'] }];
    groundwork = new CliHarness().configure({ access: { rules } });
    const { url } = await groundwork.serve([], entra.env());
    const [ada, bob] = await Promise.all(
      ['ada', 'bob'].map((user) => connectClient('2.x', { url, token: entra.mint({ user }) })),
    );
    const name = 'team-a';
    await call(ada, 'create_project', { name });
    expect((await call(bob, 'delete_project', { name })).error.code).toBe('FORBIDDEN');
    expect((await call(bob, 'create_project', { name, template: 'python' })).error).toBeUndefined();
    expect((await call(bob, 'list_projects')).data.projects).toMatchObject([{ template: 'python' }]);
    for (const client of [ada, bob])
      expect((await call(client, 'delete_project', { name })).error.code).toBe('CONSENT_REQUIRED');
    await Promise.all([ada.close(), bob.close()]);
  });
});

it('says in doctor how the model and Wrangler stand', async () => {
  const getHealthChecks = async (model, files) => {
    const programs = createTempDirectory(files);
    for (const file of Object.keys(files)) chmodSync(`${programs}/${file}`, 0o755);
    const groundwork = new CliHarness({}, { PATH: programs }).configure({ model });
    const { checks } = JSON.parse((await groundwork.run(['doctor', '--json'])).stdout).data;
    return checks
      .filter(({ name }) => ['model', 'Wrangler'].includes(name))
      .map(({ status, detail }) => `${status}: ${detail}`)
      .join('\n');
  };
  expect(await getHealthChecks({ provider: 'ollama' }, { wrangler: '#!/bin/sh' })).toMatch(
    /^warning: model.name is not set.\nwarning: .* is a launcher/,
  );
  expect(await getHealthChecks({ provider: 'ollama', name: 'small' }, {})).toMatch(
    /^ok: small, through ollama.*\nok: Not in use/,
  );
});

it('advises one who has no account and no cluster', async () => {
  const groundwork = new CliHarness();
  await groundwork.run(['project', 'create', 'shop']);
  expect((await groundwork.run(['project', 'publish', 'shop'])).stderr).toMatch(
    /"repo" scope, in your shell.*--remote <url>/,
  );
  expect((await groundwork.run(['project', 'status', 'shpo'])).stderr).toContain('Did you mean "shop"?');
});

it.each(['node', 'python', 'cloudflare-worker'])(
  "has a page at the preview's link, for %s",
  async (template) => {
    const groundwork = new CliHarness();
    await groundwork.run(['project', 'create', 'demo', '--template', template]);
    const preview = groundwork.start(['project', 'preview', 'demo']);
    const { status } = await fetch(await preview.printed(/demo is at (\S+)\n/));
    await preview.stop();
    expect(status).toBe(200);
  },
);
