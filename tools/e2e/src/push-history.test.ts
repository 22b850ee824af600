import { randomBytes } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { Broker, BusClient } from '@groundwork/bus';
import { CallPipeline, createRequestContext, unwrapEnvelope } from '@groundwork/calls';
import { loadServiceSettings } from '@groundwork/config';
import { Git, Repository } from '@groundwork/git';
import manifest from '@groundwork/github-adapter/contract';
import { pushHistory, stagePart } from '@groundwork/github-adapter/contract';
import GitHubAdapterModule from '@groundwork/github-adapter/server';
import { createUpstreamClient, hostInProcess } from '@groundwork/host';
import { pushToGitHub } from '@groundwork/poc-runner/server';
import { createLogger } from '@groundwork/telemetry';
import {
  CliHarness,
  createTempDirectory,
  FakeGitHub,
  runGitSync,
  startNats,
  writeFiles,
} from '@groundwork/testing';

const log = createLogger('silent');
const publishOnlyOptions = {
  authorise: (right) => expect(right).toEqual({ tool: 'publish_project' }),
  beforeWrite: () => undefined,
};

async function startInProcess(config, env) {
  const settings = await loadServiceSettings(manifest, {}, new CliHarness({}, env).configure(config).env);
  const client = new BusClient(new CallPipeline(log), undefined, settings.limits);
  const upstreams = createUpstreamClient(client.pipeline, undefined, settings, log);
  return hostInProcess(GitHubAdapterModule, { settings, log, client, upstreams });
}

/** Starts two replicas that share no directory. */
async function startOnNats(config, env) {
  const nats = await startNats();
  const replicas = [1, 2].map(() => new CliHarness({}, { ...env, NATS_URL: nats.url }).configure(config));
  await Promise.all(replicas.map((replica) => replica.startService('github-adapter')));
  const { bus } = await Broker.connect(nats.url, 'poc-runner', createLogger('silent'));
  return {
    send: (...call) => bus.send(...call),
    close: () => Promise.all([bus.close(), ...replicas.map((replica) => replica.stopAll())]).then(nats.stop),
  };
}

/** Creates a `git` wrapper that records its arguments, and returns its directory. */
function createRecordingGit() {
  const bin = createTempDirectory();
  writeFiles(bin, {
    git: `#!/bin/sh\necho "$@" >> '${bin}/arguments'\nPATH='${process.env.PATH}' exec git "$@"\n`,
  });
  chmodSync(path.join(bin, 'git'), 0o755);
  return bin;
}

describe.each([
  ['in process', startInProcess],
  ['on NATS', startOnNats],
])('a history that is pushed %s', (transport, start) => {
  let github, bus, client, directory, repo, sent;
  let count = 0;
  const bin = createRecordingGit();
  const tempDirectory = createTempDirectory();
  const createCaller = (id) => async (contract, input) => {
    sent.push([contract.name, JSON.stringify(input).length]);
    return unwrapEnvelope(
      await client.call(contract, input, { origin: createRequestContext({ id, local: false }, 'mcp') }),
    );
  };
  const git = (...args) => runGitSync(directory, args);
  const runRemoteGit = (...args) => github.repositories.git(`test-user/${repo}`, ...args);
  const commit = (files = {}) => {
    writeFiles(directory, files);
    git('add', '--all');
    git('commit', '--allow-empty', '-m', 'Iteration');
    return git('rev-parse', 'HEAD');
  };
  const publish = () =>
    pushToGitHub(
      new Repository(new Git(process.env), directory),
      git('rev-parse', 'HEAD'),
      { owner: 'test-user', repo, branch: 'main' },
      createCaller('ada'),
    );
  const expectPublished = () => {
    expect(runRemoteGit('rev-parse', 'main')).toBe(git('rev-parse', 'HEAD'));
    runRemoteGit('fsck', '--full');
  };
  const commitOnRemote = () => github.repositories.commit(`test-user/${repo}`, 'main', 'Theirs', []);

  beforeAll(async () => {
    github = await FakeGitHub.start();
    const config = { github: github.config, store: { blobBytes: 12_000_000 } };
    bus = await start(config, { GITHUB_TOKEN: github.token, PATH: bin, TMPDIR: tempDirectory });
    client = new BusClient(
      new CallPipeline(log, publishOnlyOptions),
      bus,
      (await loadServiceSettings(manifest, {}, new CliHarness().env)).limits,
    );
  });
  beforeEach(() => {
    [directory, repo, sent] = [createTempDirectory(), `poc-${++count}`, []];
    git('init', '--initial-branch=main');
    github.repositories.create(`test-user/${repo}`);
    github.requests.length = 0;
    commit({ 'README.md': '# PoC\n' });
  });
  afterEach(() => expect(github.faults.splice(0)).toEqual([]));
  afterAll(async () => {
    await bus.close();
    github.stop();
  });

  it('keeps every byte, mode, link and deletion, and the token off the command line', async () => {
    await publish();
    const files = { 'logo.png': randomBytes(5000), empty: '', 'run.sh': 'a\r\nb', 'ü ñ.txt': '\uFEFFx' };
    writeFiles(directory, files);
    chmodSync(path.join(directory, 'run.sh'), 0o755);
    symlinkSync('run.sh', path.join(directory, 'link'));
    rmSync(path.join(directory, 'README.md'));
    commit();
    expect(await publish()).toEqual({ url: `${github.url}/test-user/${repo}`, moved: true });
    expectPublished();
    expect(runRemoteGit('ls-tree', 'main')).toMatch(/120000.*link\n.*logo.png\n100755.*run.sh/);
    expect(await publish()).toMatchObject({ moved: false });
    expect(git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
    if (transport === 'on NATS')
      expect(readdirSync(tempDirectory).filter((name) => name !== 'node-compile-cache')).toEqual([]);

    const commands = readFileSync(path.join(bin, 'arguments'), 'utf8');
    expect(commands).toContain(' push ');
    for (const secret of [github.token, btoa(`x-access-token:${github.token}`)])
      expect(commands).not.toContain(secret);
  });

  it('is sent in chunks when it exceeds the request limit, and incrementally afterwards', async () => {
    const video = randomBytes(9_000_000);
    commit({ video });
    await publish();
    expect(sent.splice(0).map(([name]) => name)).toEqual([
      'prepare_push',
      'stage_part',
      'stage_part',
      'push_history',
    ]);
    commit({ 'README.md': '# More\n' });
    await publish();
    expect(Math.max(...sent.map(([, bytes]) => bytes))).toBeLessThan(2000);
    expectPublished();
  });

  it('is rejected past the limit, before any of it is sent', async () => {
    commit({ video: randomBytes(12_100_000) });
    await expect(publish()).rejects.toMatchObject({ code: 'TOO_LARGE' });
    expect(sent).toHaveLength(1);
  });

  it('may merge a branch that left before the last push', async () => {
    git('branch', 'side');
    commit({ a: '1' });
    commit({ a: '2' });
    await publish();
    git('switch', 'side');
    commit({ b: '1' });
    git('merge', '--no-edit', 'main');
    await publish();
    expectPublished();
  });

  it.each(['before the push', 'while it is on its way'])(
    'never overwrites a remote commit made %s',
    async (when) => {
      await publish();
      commit({ a: '1' });
      if (when === 'before the push') commitOnRemote();
      else github.faults.push({ on: 'git fetch', meanwhile: commitOnRemote });
      await expect(publish()).rejects.toMatchObject({
        code: 'FORBIDDEN',
        message: expect.stringContaining('never force'),
      });
      expect(runRemoteGit('log', '-1', '--format=%s', 'main')).toBe('Theirs');
    },
  );

  it.each([{ disconnect: true }, { reply: { status: 502 } }])('is verified after %j', async (fault) => {
    github.faults.push({ on: 'git push', ...fault });
    await publish();
    expectPublished();
    expect(github.count('git push')).toBeLessThanOrEqual(2);
  });

  it.each([
    [401, 'AUTH_FAILED'],
    [403, 'FORBIDDEN'],
    [404, 'PROJECT_NOT_FOUND'],
    [429, 'RATE_LIMITED'],
  ])('maps HTTP %i to %s', async (status, code) => {
    github.faults.push({ on: 'git refs', reply: { status } });
    await expect(publish()).rejects.toMatchObject({ code });
  });

  it("reports GitHub's reason for a rejection, without the token", async () => {
    const hooks = path.join(github.repositories.getDirectory(`test-user/${repo}`), 'hooks');
    writeFiles(hooks, {
      'pre-receive': `#!/bin/sh\necho "GH006: Protected branch, ${github.token}"\nexit 1\n`,
    });
    chmodSync(path.join(hooks, 'pre-receive'), 0o755);
    await expect(publish()).rejects.toMatchObject({
      code: 'FORBIDDEN',
      message: expect.stringContaining('GH006: Protected branch, ***'),
    });
  });

  it('follows no redirect', async () => {
    const redirectTarget = await FakeGitHub.start();
    const location = `${redirectTarget.url}/a/b.git/info/refs?service=git-receive-pack`;
    const moved = { on: 'git refs', reply: { status: 301, headers: { location } } };
    github.faults.push({ on: 'git refs' }, moved, moved);
    await expect(publish().finally(redirectTarget.stop)).rejects.toMatchObject({
      suggestion: expect.stringContaining('moved'),
    });
    expect(redirectTarget.requests).toEqual([]);
  });

  it("is rejected when it is truncated, or refers to another caller's chunk", async () => {
    git('bundle', 'create', '.git/all', 'main');
    const bundle = readFileSync(path.join(directory, '.git/all'));
    const push = {
      owner: 'test-user',
      repo,
      branch: 'main',
      commit: git('rev-parse', 'HEAD'),
      parts: [],
      base64: '',
    };
    const { part } = await createCaller('ada')(stagePart, { base64: bundle.toString('base64') });
    for (const input of [{ base64: bundle.subarray(0, -30).toString('base64') }, { parts: [part] }])
      await expect(createCaller('bob')(pushHistory, { ...push, ...input })).rejects.toMatchObject({
        code: 'VALIDATION_ERROR',
      });
    await createCaller('ada')(pushHistory, { ...push, parts: [part] });
    expectPublished();
  });
});
