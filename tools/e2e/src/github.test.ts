import { chmodSync } from 'node:fs';
import {
  CliHarness,
  connectClient,
  createTempDirectory,
  FakeGitHub,
  runGitSync,
  serveOnLoopback,
  startNats,
  writeFiles,
} from '@groundwork/testing';

const FILES = [
  { path: 'src/grüße "1".js', content: 'export const 語 = 1;\r\n' },
  { path: 'empty', content: '' },
];

describe.each([
  ['in one process', () => Promise.resolve(undefined)],
  ['on NATS', startNats],
])('github-adapter %s', (_side, startBroker) => {
  let github, broker, installation, adapter, client, repo;
  let count = 0;
  const call = async (name, input) => {
    const { structuredContent } = await client.callTool({ name, arguments: input });
    expect(JSON.stringify(structuredContent)).not.toContain(github.token);
    return structuredContent;
  };
  const create = (input = {}) => call('create_repository', { name: repo, ...input });
  const push = (input = {}) =>
    call('push_files', { owner: 'test-user', repo, message: 'Add', files: FILES, ...input });
  const git = (...args) => github.repositories.git(`test-user/${repo}`, ...args);

  beforeAll(async () => {
    [github, broker] = await Promise.all([FakeGitHub.start(), startBroker()]);
    const token = { GITHUB_TOKEN: github.token, LOG_LEVEL: 'trace' };
    // On NATS, only the adapter has the token.
    installation = new CliHarness({}, broker ? { NATS_URL: broker.url } : { GITHUB_TOKEN: github.token });
    installation.configure({ github: github.config });
    adapter = broker && (await installation.startService('github-adapter', token));
    client = await connectClient('1.x', installation);
  });
  beforeEach(() => {
    repo = `poc-${++count}`;
    github.requests.length = 0;
  });
  afterEach(() => {
    expect(github.faults.splice(0)).toEqual([]);
    expect(`${adapter?.stderr} ${JSON.stringify(github.requests)}`).not.toContain(github.token);
  });
  afterAll(async () => {
    await client.close();
    await installation.stopAll();
    await broker?.stop();
    github.stop();
  });

  it('lists its two tools, and neither lists nor answers its internal contracts', async () => {
    const names = (await client.listTools()).tools.map(({ name }) => name);
    expect(names.filter((name) => /push|create_repo|stage/.test(name))).toEqual([
      'create_repository',
      'push_files',
    ]);
    await expect(client.callTool({ name: 'stage_part', arguments: { base64: '' } })).rejects.toThrow(
      /stage_part/,
    );
  });

  it('creates a private repository unless told otherwise, for the user or an organization', async () => {
    const url = `${github.url}/test-user/${repo}`;
    expect((await create()).data).toEqual({
      owner: 'test-user',
      repo,
      url,
      cloneUrl: `${url}.git`,
      private: true,
    });
    expect((await create({ organization: 'test-org', private: false })).data.url).toBe(
      `${github.url}/test-org/${repo}`,
    );
    expect([`test-user/${repo}`, `test-org/${repo}`].map((name) => github.isPrivate.get(name))).toEqual([
      true,
      false,
    ]);
    expect((await create({ name: repo.toUpperCase() })).error.code).toBe('ALREADY_EXISTS');
    expect((await create({ organization: 'other' })).error.message).toContain('no organization other');
  });

  it("pushes files to the repository's default branch, or to a new one", async () => {
    github.repositories.create(`test-user/${repo}`, 'trunk');
    github.repositories.commit(`test-user/${repo}`, 'trunk', 'First', []);
    expect((await push()).data).toMatchObject({
      branch: 'trunk',
      commit: git('rev-parse', 'trunk'),
      files: 2,
    });
    expect(git('show', `trunk:${FILES[0].path}`)).toBe(FILES[0].content.trim());
    expect((await push({ branch: 'a/b' })).data.commit).toBe(git('rev-parse', 'a/b'));
    for (const branch of ['main', undefined])
      expect((await push({ repo: 'absent', branch })).error.code).toBe('PROJECT_NOT_FOUND');
  });

  it.each(['main', 'new-branch'])(
    'keeps the executable bit of a file that it replaces on %s',
    async (branch) => {
      github.repositories.create(`test-user/${repo}`);
      const source = createTempDirectory();
      const script = 'echo one\n'.repeat(100);
      writeFiles(source, { 'bin/run': script, 'other.txt': 'other' });
      chmodSync(`${source}/bin/run`, 0o755);
      const remote = github.repositories.getDirectory(`test-user/${repo}`);
      for (const args of [
        ['init'],
        ['add', '.'],
        ['commit', '-m', 'First'],
        ['push', remote, 'HEAD:refs/heads/main'],
      ])
        runGitSync(source, args);

      const { data } = await push({
        branch,
        files: [{ path: 'bin/run', content: `${script}echo two` }, FILES[1]],
      });
      expect(data.commit).toBe(git('rev-parse', branch));
      expect(git('ls-tree', '-r', branch)).toMatch(/^100755.*bin\/run\n100644.*empty\n100644.*other.txt$/);
      expect([git('show', `${branch}:bin/run`), git('log', '--format=%s', branch)]).toEqual([
        `${script}echo two`,
        'Add\nFirst',
      ]);
    },
  );

  it('has a command for each tool', async () => {
    expect((await installation.run(['github', 'create', repo])).stdout).toContain(
      `test-user/${repo} (private)`,
    );
    const flags = ['--message', 'Add', '--files', JSON.stringify(FILES[0])];
    const { stdout } = await installation.run(['github', 'push', 'test-user', repo, ...flags]);
    expect(stdout).toBe(
      `Pushed 1 file to main\n${github.url}/test-user/${repo}/commit/${git('rev-parse', 'main')}\n`,
    );
    expect(await installation.run(['github', 'create', repo])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('Choose another name'),
    });
  });

  it.each([
    [{ apiError: '401 Bad credentials' }, { code: 'AUTH_FAILED' }],
    ...[
      [401, 'Bearer resource_metadata="http://127.0.0.1:1/"'],
      [403, 'Bearer error="insufficient_scope", scope="repo"'],
    ].map(([status, challenge]) => [
      { reply: { status, headers: { 'www-authenticate': challenge } } },
      { code: 'AUTH_FAILED', suggestion: expect.stringContaining('GITHUB_TOKEN') },
    ]),
    [{ apiError: '403 Resource not accessible by personal access token' }, { code: 'FORBIDDEN' }],
    [
      { apiError: 'GitHub API rate limit exceeded. Retry after 1h1m30s.' },
      { code: 'RATE_LIMITED', details: { retryAfterSeconds: 3690 } },
    ],
    [{ apiError: 'GitHub secondary rate limit exceeded. Wait before retrying.' }, { code: 'RATE_LIMITED' }],
    [{ reply: { status: 429, headers: { 'retry-after': '7' } } }, { details: { retryAfterSeconds: 7 } }],
  ])('reports %j as what it is, and does not write again', async (mishap, error) => {
    github.faults.push({ on: 'create_repository', ...mishap });
    expect((await create()).error).toMatchObject(error);
    expect(github.count('create_repository')).toBe(1);
  });

  it('masks the token when the other side repeats it', async () => {
    github.faults.push({ on: 'create_repository', apiError: `cannot use ${github.token}` });
    expect((await create()).error.message).toContain('cannot use ***');
  });

  it.each([
    { files: [{ path: '../up', content: '' }] },
    { files: [{ path: 'a/.GIT/config', content: '' }] },
    { files: [FILES[1], FILES[1]] },
    { repo: '..' },
    { owner: 'a/b' },
    { branch: '+x:y' },
  ])('rejects %j before it asks GitHub', async (input) => {
    expect((await push(input)).error.code).toBe('VALIDATION_ERROR');
    expect(github.requests).toEqual([]);
  });

  it('pushes no secret', async () => {
    const { error } = await push({ files: [{ path: 'a.js', content: `\nconst a = '${github.token}';` }] });
    expect(error).toMatchObject({ code: 'FORBIDDEN', message: expect.stringMatching(/^a\.js .* line 2/) });
    expect(github.requests).toEqual([]);
  });

  it('pushes no password of a database', async () => {
    const content = "connect('postgres://admin:swordfish@db.example.com/app');";
    const { error } = await push({ files: [{ path: 'db.js', content }] });
    expect(error).toMatchObject({ code: 'FORBIDDEN', message: expect.stringContaining('password in a URL') });
    expect(github.requests).toEqual([]);
  });

  it('pushes no file that is meant for secrets, whatever it holds', async () => {
    const { error } = await push({ files: [{ path: 'app/.env', content: 'STRIPE=abcd1234' }] });
    expect(error).toMatchObject({ code: 'FORBIDDEN', message: expect.stringMatching(/^app\/\.env is/) });
    expect(github.requests).toEqual([]);
  });

  describe('after a lost response', () => {
    it.each([
      [{ disconnect: true }, 1],
      [{ reply: { status: 503 } }, 2],
    ])('makes a write take effect once after %j (attempts: %i)', async (fault, writes) => {
      github.faults.push({ on: 'create_repository', ...fault }, { on: 'push_files', ...fault });
      expect((await create()).data.url).toBe(`${github.url}/test-user/${repo}`);
      github.repositories.commit(`test-user/${repo}`, 'main', 'Old', [
        { ...FILES[0], content: 'old' },
        FILES[1],
      ]);
      expect((await push()).data.commit).toBe(git('rev-parse', 'main'));
      expect(git('log', '--format=%s', 'main')).toBe('Add\nOld\nInitial commit');
      expect([github.count('create_repository'), github.count('push_files')]).toEqual([writes, writes]);
    });
  });

  describe('after an answer that leaves the outcome open', () => {
    const lost = { on: 'create_repository', apiError: '502 Bad Gateway' };

    it('does not take a repository that was there before for its own', async () => {
      github.repositories.create(`test-user/${repo}`);
      github.faults.push(lost);
      expect((await create()).error.code).toBe('ALREADY_EXISTS');
    });

    it('knows its own first write when that arrives late', async () => {
      github.faults.push(lost, {
        on: lost.on,
        meanwhile: () => github.repositories.create(`test-user/${repo}`),
      });
      expect((await create()).success).toBe(true);
    });

    it('does not write again when it cannot check', async () => {
      github.repositories.create(`test-user/${repo}`);
      const meanwhile = () => github.faults.push({ on: 'git refs', reply: { status: 503 } });
      github.faults.push({ ...lost, on: 'push_files', meanwhile });
      expect((await push({ branch: 'main' })).error.suggestion).toContain('Look at the repository');
      expect(github.count('push_files')).toBe(1);
    });
  });
});

describe('the token and the host', () => {
  let github;
  beforeAll(async () => (github = await FakeGitHub.start()));
  afterAll(() => github.stop());
  const create = async (GITHUB_TOKEN, config = github.config) => {
    const installation = new CliHarness().configure({ github: config });
    const { stdout } = await installation.run(['github', 'create', 'poc', '--json'], {
      env: { GITHUB_TOKEN },
    });
    return JSON.parse(stdout);
  };

  it.each([
    [undefined, 'NOT_CONFIGURED'],
    ['ghp_expired', 'AUTH_FAILED'],
    ['malformed', 'AUTH_FAILED'],
    ['ghp_two\nlines', 'AUTH_FAILED'],
  ])('%j gives %s', async (token, code) => {
    expect((await create(token)).error).toMatchObject({
      code,
      message: expect.stringContaining('GITHUB_TOKEN'),
    });
  });

  it('give TIMEOUT when the host never responds', async () => {
    const server = await serveOnLoopback(() => undefined);
    const { error } = await create(github.token, {
      url: server.url,
      mcpUrl: server.url,
      timeoutSeconds: 0.1,
    });
    server.stop();
    expect(error.code).toBe('TIMEOUT');
  });

  it('reach Enterprise Server through a local MCP server, or say how to get one', async () => {
    expect((await create(github.token, github.localConfig)).data.url).toBe(`${github.url}/test-user/poc`);
    expect((await create(github.token, { url: github.url, command: ['/absent'] })).error).toMatchObject({
      code: 'NOT_CONFIGURED',
      suggestion: expect.stringContaining('Install github-mcp-server'),
    });
  });
});
