import { homedir } from 'node:os';
import path from 'node:path';
import { getTimeoutSetting, loadServiceSettings, loadSettings, requireProject } from '@groundwork/config';
import { createTempDirectory } from '@groundwork/testing';
import { loadManifests } from './load-manifests';

const manifests = await loadManifests();
const loadAll = (flags, env, cwd) => loadSettings(flags, env, cwd, manifests);

const load = (files, env = {}, flags = {}) => {
  const root = createTempDirectory({ 'repo/README.md': '', ...files });
  const repo = path.join(root, 'repo');
  return {
    root,
    repo,
    loading: loadAll(flags, { GROUNDWORK_HOME: path.join(root, 'home'), ...env }, repo),
  };
};

describe('settings', () => {
  it('need no file, and take the handbook from the working directory', async () => {
    const { repo, loading } = load({});
    expect(await loading).toMatchObject({
      project: repo,
      processes: { paths: [path.join(repo, 'processes')], confinedTo: repo },
      checklists: { paths: [path.join(repo, 'checklists')] },
      http: { host: '127.0.0.1', port: 8080 },
      limits: { requestBytes: 8_000_000, querySeconds: 30 },
    });
  });

  it('let a flag beat the environment, and the environment beat the file', async () => {
    const { root, loading } = load(
      { 'home/config.yaml': 'logLevel: error\nnatsUrl: nats://file', 'a/x': '', 'b/x': '' },
      { LOG_LEVEL: 'DEBUG', GROUNDWORK_PROJECT: '../a', NATS_URL: '' },
      { project: '../b' },
    );
    expect(await loading).toMatchObject({
      logLevel: 'debug',
      natsUrl: 'nats://file',
      project: path.join(root, 'b'),
    });
  });

  it('trust directories that the user names, wherever their links lead', async () => {
    const { repo, loading } = load({}, { PROCESS_DIR: `docs${path.delimiter}~/runbooks` });
    expect((await loading).processes).toEqual({
      variable: 'PROCESS_DIR',
      paths: [path.join(repo, 'docs'), path.join(homedir(), 'runbooks')],
    });
  });

  it.each([homedir(), '/'])('have no project when started in %s', async (cwd) => {
    const settings = await loadAll({}, { GROUNDWORK_HOME: createTempDirectory({}) }, cwd);
    expect(settings.processes.paths).toEqual([]);
    expect(() => requireProject(settings)).toThrow(
      expect.objectContaining({ suggestion: expect.stringContaining('--project') }),
    );
  });

  it.each([
    ['a byte-order mark and CRLF', '\uFEFFlimits:\r\n  querySeconds: 5\r\n'],
    ['lines that end in CR alone', '# mine\rlimits:\r  querySeconds: 5\r'],
    ['a section whose entries are commented out', 'http:\n  # port: 1\nlimits:\n  querySeconds: 5'],
    ['an unknown section with nothing in it', 'notes:\nlimits: { querySeconds: 5 }'],
  ])('read a file with %s', async (_case, text) => {
    expect((await load({ 'home/config.yaml': text }).loading).limits.querySeconds).toBe(5);
  });

  it('read a file of only comments as an empty one', async () => {
    expect((await load({ 'home/config.yaml': '# nothing yet\n' }).loading).http.port).toBe(8080);
  });

  it.each([
    ['http:\n  host: a\n  prot: 1', /config\.yaml:3: http: there is no "prot"\. Did you mean "port"\?/],
    ['web.provider: searxng', /:1: there is no "web\.provider"\. Put "provider" inside "web"/],
    ['model: gpt-4', /:1: model: it must be an object, with keys from: provider, /],
    ['web:\n  url: localhost:8888', /:2: web\.url: it must be a whole URL/],
    [
      'limits:\n  querySeconds: 0\nmodle: {a: 1}\nhttp: {port: x}',
      /:2: limits.*\n.*:3: .*"model".*\n.*:4: http\.port/,
    ],
    ['research:\n  webFallback: yes', /config\.yaml:2: research\.webFallback: it must be true or false/],
    ['\nlimits:\n  querySeconds: soon', /config\.yaml:3: limits\.querySeconds: .*expected number/],
    ['http:\n\tport: 1', /config\.yaml:2: Tabs/],
    ['version: 2\nnewThing: 1', /config\.yaml:1: this is format version 2/],
  ])('name the line and the cause of a fault in %j', async (text, message) => {
    await expect(load({ 'home/config.yaml': text }).loading).rejects.toThrow(message);
  });

  it.each([
    ['repo/docs/deep', 'repo'],
    ['repo/own/inside', 'repo/own'],
    ['repo/vendor/clone/src', 'repo/vendor/clone/src'],
    ['beside', 'beside'],
  ])('take %s for part of %s, once init has been run', async (cwd, project) => {
    const root = createTempDirectory({ [`${cwd}/x`]: '', 'repo/vendor/clone/.git/HEAD': '' });
    const handbooks = { [`${root}/repo`]: { processes: 'docs' }, [`${root}/repo/own`]: {} };
    const env = { GROUNDWORK_HOME: createTempDirectory({ 'config.yaml': JSON.stringify({ handbooks }) }) };
    expect((await loadAll({}, env, `${root}/${cwd}`)).project).toBe(`${root}/${project}`);
    expect((await loadAll({ project: '.' }, env, `${root}/${cwd}`)).project).toBe(`${root}/${cwd}`);
  });

  it('point to a no-break space', async () => {
    await expect(load({ 'home/config.yaml': 'http:\n  port:\u00a01' }).loading).rejects.toMatchObject({
      suggestion: expect.stringContaining('Line 2 has a no-break space'),
    });
  });

  it('reject a named file or project that is missing', async () => {
    await expect(load({}, {}, { config: 'nope.yaml' }).loading).rejects.toThrow(/nope\.yaml does not exist/);
    await expect(load({}, {}, { project: 'nope' }).loading).rejects.toMatchObject({
      code: 'PROJECT_NOT_FOUND',
    });
  });
});

describe("the settings of a service's own process", () => {
  const config = {
    github: { timeoutSeconds: 7 },
    runs: { iterations: 3 },
    limits: { iterationSeconds: 9 },
    access: { runsAtOnce: 1, rules: [{ everyone: true, tools: 'push_files', pocs: 'demo' }] },
  };
  const loadForAdapter = (values) =>
    loadServiceSettings(
      manifests.find(({ name }) => name === 'github-adapter'),
      {},
      { GROUNDWORK_HOME: createTempDirectory({ 'config.yaml': JSON.stringify(values) }) },
    );

  it("include its section, and omit the other services' keys", async () => {
    const { github, runs, access } = await loadForAdapter(config);
    expect(github.timeoutSeconds).toBe(7);
    expect(access.rules[0].tools).toEqual(['push_files']);
    expect([runs, access.runsAtOnce, access.rules[0].pocs]).toEqual([undefined, undefined, undefined]);
  });

  it('give the timeouts of the services that it may call', async () => {
    const { limits } = await loadForAdapter(config);
    const tools = manifests.flatMap((manifest) => manifest.tools);
    const getTimeout = (name) =>
      getTimeoutSetting(limits, tools.find((tool) => tool.name === name).timeoutClass);
    expect(getTimeout('test_project')).toEqual({ seconds: 9, setting: 'limits.iterationSeconds' });
    expect(getTimeout('plan_poc')).toEqual({ seconds: 600, setting: 'limits.discoverySeconds' });
  });

  it('reject an unknown key in its own section', async () => {
    await expect(loadForAdapter({ github: { timeout: 7 } })).rejects.toThrow(
      /:1: github: there is no "timeout"/,
    );
  });
});

it('rejects a config key that two manifests declare', async () => {
  const env = { GROUNDWORK_HOME: createTempDirectory() };
  await expect(loadSettings({}, env, '/', [...manifests, { ...manifests[0], name: 'copy' }])).rejects.toThrow(
    'The manifest of copy declares config.sections.handbooks, which is already declared.',
  );
});
