import { randomBytes } from 'node:crypto';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import {
  CliHarness,
  connectClient,
  createTempDirectory,
  FakeEntra,
  FakeGitHub,
  runGitSync,
  startNats,
  writeFiles,
} from '@groundwork/testing';

const PNG = Buffer.from('89504e470d0a1a0a0000000d49484452ff00fe', 'hex');
const LEAKED = `ghp_${randomBytes(18).toString('hex')}`;

describe.each(['in one process', 'with NATS'])('publishing %s', (mode) => {
  const groundwork = new CliHarness({}, { LOG_LEVEL: 'trace' });
  const template = createTempDirectory({ 'package.json': '{}', empty: '', 'run.sh': '#!/bin/sh\r\n' });
  let github, nats, programs, local, remote, name, directory;
  let count = 0;
  const call = async (client, tool, input = {}) => {
    const { structuredContent } = await client.callTool({ name: tool, arguments: { name, ...input } });
    for (const secret of [github.token, LEAKED])
      expect(JSON.stringify(structuredContent)).not.toContain(secret);
    return structuredContent;
  };
  const publish = (input, client = local) => call(client, 'publish_project', input);
  const status = async () => (await call(local, 'get_project_status')).data;
  const write = (file, content, summary) =>
    call(local, 'test_project', { files: [{ path: file, content }], summary });
  const hosted = (...args) => github.repositories.git(`test-user/${name}`, ...args);
  const existing = () => {
    github.repositories.create(`test-user/${name}`);
    return `${github.url}/test-user/${name}.git`;
  };

  beforeAll(async () => {
    writeFileSync(path.join(template, 'logo.png'), PNG);
    chmodSync(path.join(template, 'run.sh'), 0o755);
    github = await FakeGitHub.start();
    groundwork.configure({ github: github.config, poc: { gitHosts: [new URL(github.url).host] } });
    programs = [];
    if (mode === 'with NATS') {
      nats = await startNats();
      groundwork.env.NATS_URL = nats.url;
      programs = await Promise.all([
        groundwork.startService('poc-runner'),
        groundwork.startService('github-adapter', { GITHUB_TOKEN: github.token }),
      ]);
    } else groundwork.env.GITHUB_TOKEN = github.token;
    const gateway = await groundwork.serve();
    programs.push(gateway.program);
    [local, remote] = await Promise.all([connectClient('2.x', groundwork), connectClient('1.x', gateway)]);
  });
  beforeEach(async () => {
    name = `poc-${++count}`;
    directory = (await call(local, 'create_project', { template })).data.path;
    github.requests.length = 0;
  });
  afterEach(() => {
    const logs = programs.map(({ stderr }) => stderr).join();
    for (const secret of [github.token, LEAKED]) expect(logs).not.toContain(secret);
  });
  afterAll(async () => {
    await Promise.all([local.close(), remote.close()]);
    await groundwork.stopAll();
    await nats?.stop();
    github.stop();
  });

  it("makes the target the directory's origin, unless it has one", async () => {
    const { url } = (await publish()).data;
    expect(runGitSync(directory, ['status', '-sb'])).toBe('## main...origin/main');
    const elsewhere = createTempDirectory();
    runGitSync(elsewhere, ['init', '-q', '--bare']);
    expect((await publish({ remote: elsewhere })).success).toBe(true);
    expect(runGitSync(directory, ['remote', 'get-url', 'origin'])).toBe(url);
  });

  it('creates a private repository whose tree is the local one, and pushes there again', async () => {
    const url = `${github.url}/test-user/${name}`;
    expect((await publish({}, remote)).data).toMatchObject({ url, created: true, private: true });
    expect(github.isPrivate.get(`test-user/${name}`)).toBe(true);
    const clone = createTempDirectory();
    hosted('clone', '.', clone);
    expect(readFileSync(path.join(clone, 'logo.png'))).toEqual(PNG);
    expect(hosted('ls-tree', '-l', 'main')).toMatch(/^100644 .* 0\tempty$[^]*^100755 .* 11\trun.sh$/m);

    await write('empty', null);
    writeFiles(directory, { 'notes.md': 'An edit in the directory' });
    const { stdout } = await groundwork.run(['project', 'publish', name]);
    const { commit, repository } = await status();
    expect(stdout).toBe(`Published ${name} to main at ${commit.slice(0, 7)}\n${url}\n`);
    expect([hosted('rev-parse', 'main'), repository]).toEqual([commit, { url, commit }]);
    expect(hosted('ls-tree', '--name-only', 'main')).toBe('logo.png\nnotes.md\npackage.json\nrun.sh');
    expect((await publish()).data).toMatchObject({ created: false, pushed: false });
  });

  it('says when what it publishes is untested, or fails its tests', async () => {
    const notes = async () => {
      const { exitCode, stderr } = await groundwork.run(['project', 'publish', name]);
      expect(exitCode).toBe(0);
      return stderr;
    };
    expect(await notes()).toContain('This commit is untested');
    await write('a.test.js', "require('node:test')('a', () => require('./a.js'));");
    expect(await notes()).toContain('The tests of this commit fail');
    await write('a.js', '');
    expect(await notes()).not.toMatch(/this commit/i);
  });

  it("remembers an organization's repository although the first push failed", async () => {
    github.faults.push({
      on: 'create_repository',
      meanwhile: () => github.faults.push({ on: 'git refs', reply: { status: 429 } }),
    });
    const flags = ['--organization', 'test-org', '--repo', `${name}-x`, '--no-private', '--json'];
    const { stdout } = await groundwork.run(['project', 'publish', name, ...flags]);
    expect(JSON.parse(stdout).error.code).toBe('RATE_LIMITED');
    const url = `${github.url}/test-org/${name}-x`;
    expect((await status()).repository).toEqual({ url });
    expect((await publish({ private: true })).error.message).toContain('was created public');
    expect((await publish()).data).toMatchObject({ url, pushed: true, private: false });
    expect(github.count('create_repository')).toBe(1);
  });

  it('neither takes over a repository nor forces a push', async () => {
    const url = existing();
    const theirs = github.repositories.commit(`test-user/${name}`, 'main', 'Theirs', []);
    expect((await publish()).error.code).toBe('ALREADY_EXISTS');
    const typed = url.replace('//', `//ada:${github.token}@`);
    expect((await publish({ remote: typed })).error.message).toContain('never force-pushes');
    expect([hosted('rev-parse', 'main'), (await status()).repository]).toEqual([theirs, undefined]);
    expect((await publish({ remote: typed, branch: 'poc' })).data.commit).toBe(hosted('rev-parse', 'poc'));
  });

  it('commits no edit of a locked file', async () => {
    writeFiles(directory, { 'package.json': '{"scripts": {"test": "true"}}' });
    expect((await publish()).error).toMatchObject({ code: 'FORBIDDEN', details: { path: 'package.json' } });
    expect(github.requests).toEqual([]);
  });

  it('rejects a secret, and each next step that it gives works', async () => {
    await publish();
    writeFiles(directory, { '.env.local': 'DB_PASSWORD=correct-horse\n', 'a.js': `// ${LEAKED}` });
    expect((await publish()).error.message).toContain('a.js, line 1, not yet committed');
    writeFiles(directory, { '.env.local': '', 'a.js': '' });

    const { commit } = (await write('key.js', `\nexport const key = '${LEAKED}';`)).data;
    const secrets = [{ kind: 'GitHub token', file: 'key.js', line: 2, commit }];
    await write('b.js', '');
    expect((await publish({ skipSecretCommits: true })).error.details).toEqual({ secrets });
    await write('key.js', 'export const key = process.env.KEY;', 'Read the key');
    expect((await publish()).error).toMatchObject({ code: 'FORBIDDEN', details: { secrets } });
    expect(github.count('git push')).toBe(1);

    expect((await publish({ skipSecretCommits: true })).data.skippedCommits).toHaveLength(2);
    await write('c.js', '', 'Go on');
    expect((await publish()).data.pushed).toBe(true);
    expect(hosted('log', '-2', '--format=%s', 'main')).toBe('Go on\nRead the key');
    expect(hosted('rev-parse', 'main^{tree}')).toBe(runGitSync(directory, ['rev-parse', 'HEAD^{tree}']));
    expect(hosted('cat-file', '--batch-all-objects', '--batch')).not.toContain(LEAKED);
  });

  it("rejects another machine's password, and publishes those of tests and local development", async () => {
    const source = (url) => `export const url = '${url}';`;
    writeFiles(directory, { 'db.js': source('postgres://admin:PASSWORD@db.example.com/app') });
    expect((await publish()).error).toMatchObject({
      code: 'FORBIDDEN',
      details: { secrets: [{ kind: 'password in a URL', file: 'db.js', line: 1 }] },
    });
    expect(github.requests).toEqual([]);

    writeFiles(directory, {
      'db.js': source('postgres://postgres:postgres@localhost/app'),
      'fixtures/user.json': '{ "password": "Summit#2017" }',
    });
    expect((await publish()).data.pushed).toBe(true);
  });

  it("uses a typed credential once, and the user's own for the local user alone", async () => {
    const url = existing();
    const typed = url.replace('//', `//ada:${github.token}@`);
    expect((await publish({ remote: typed }, remote)).data.url).toBe(url);
    expect((await publish()).error.code).toBe('AUTH_FAILED');

    writeFiles(groundwork.userHome, {
      '.gitconfig': '[credential]\nhelper = store\n[push]\nfollowTags = true\n',
      '.git-credentials': new URL('/', typed).href,
    });
    await write('a.js', '');
    runGitSync(directory, ['tag', '-m', 'Private', 'v1']);
    expect((await publish({}, remote)).error.code).toBe('AUTH_FAILED');
    expect((await publish()).data.commit).toBe(hosted('rev-parse', 'main'));
    expect(hosted('tag')).toBe('');
  });

  it("pushes over the local user's own ssh, to a name from its config", async () => {
    const bare = createTempDirectory();
    runGitSync(bare, ['init', '--bare']);
    const ssh = path.join(
      createTempDirectory({ forge: 'test "$1" = forge.invalid && exec sh -c "$2"' }),
      'forge',
    );
    writeFiles(groundwork.userHome, {
      '.gitconfig': `[core]\nsshCommand = sh ${ssh}\n[ssh]\nvariant = simple\n`,
    });
    expect((await publish({ remote: `forge.invalid:${bare}` })).data.commit).toBe(
      runGitSync(bare, ['rev-parse', 'main']),
    );
  });

  it('deploys no project that is not a Worker, and records no start of one', async () => {
    name = `${name}-node`;
    await call(local, 'create_project');
    expect((await call(remote, 'deploy_project')).error.suggestion).toContain('has a Dockerfile');
    const { stdout } = await groundwork.run(['audit', '--event', 'deploy_started', '--json']);
    expect(JSON.parse(stdout).data.events).toEqual([]);
  });

  it('lets only the local user push to a directory, and a remote caller only to allowed hosts', async () => {
    const bare = createTempDirectory();
    runGitSync(bare, ['init', '--bare']);
    const otherHost = existing().replace('127.0.0.1', 'localhost');
    for (const address of [bare, `file://${bare}`, otherHost])
      expect((await publish({ remote: address }, remote)).error.code).toBe('FORBIDDEN');
    expect([runGitSync(bare, ['branch']), github.requests]).toEqual(['', []]);
    expect((await publish({ remote: bare })).data.commit).toBe(runGitSync(bare, ['rev-parse', 'main']));
    expect((await publish({}, remote)).error.code).toBe('FORBIDDEN');
  });
});

it('lets a signed-in caller publish with no right to create_repository', async () => {
  const [github, entra] = await Promise.all([FakeGitHub.start(), FakeEntra.start()]);
  const rules = [{ everyone: true, tools: ['create_project', 'publish_project'] }];
  const groundwork = new CliHarness({}, { GITHUB_TOKEN: github.token, ...entra.env() });
  try {
    const { url } = await groundwork
      .configure({ github: github.config, access: { rules } })
      .serve([], { GROUNDWORK_TOKEN: 'x'.repeat(40) });
    const client = await connectClient('2.x', { url, token: entra.mint() });
    const call = async (name) =>
      (await client.callTool({ name, arguments: { name: 'demo' } })).structuredContent;
    await call('create_project');
    expect((await call('create_repository')).error.code).toBe('FORBIDDEN');
    expect((await call('publish_project')).data.created).toBe(true);
    await client.close();
  } finally {
    await groundwork.stopAll();
    github.stop();
    entra.stop();
  }
});
