import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, readdirSync } from 'node:fs';
import {
  CliHarness,
  createTempDirectory,
  getTestExecutable,
  PackageRegistry,
  runGitSync,
  WORKSPACE,
  writeFiles,
} from '@groundwork/testing';
import { openLoop } from '../fixtures/open-loop';

const [registry, otherRegistry] = await Promise.all([PackageRegistry.start(), PackageRegistry.start()]);
const groundwork = new CliHarness(
  {},
  { PIP_INDEX_URL: `${registry.url}/simple`, PIP_CONFIG_FILE: '/dev/null' },
);
writeFiles(groundwork.userHome, { '.npmrc': `registry=${registry.url}\nfetch-retries=0` });
const loop = await openLoop(groundwork.env);
const outside = createTempDirectory();
afterAll(() => Promise.all([loop.store.close(), registry.close(), otherRegistry.close()]));
afterEach(() => expect([otherRegistry.requests, readdirSync(outside)]).toEqual([[], []]));

const addNpmPackage = (manifest, files = {}) =>
  registry.addNpm(
    createTempDirectory({ 'package.json': JSON.stringify({ version: '1.0.0', ...manifest }), ...files }),
  );
const hashFile = async (name, algorithm, encoding) =>
  createHash(algorithm)
    .update(await (await fetch(`${registry.url}/files/${name}`)).bytes())
    .digest(encoding);
const withDependencies = async (project, dependencies, fields = {}) => {
  const manifest = JSON.parse((await project.getFiles()).get('package.json').content);
  return { 'package.json': JSON.stringify({ ...manifest, ...fields, dependencies }) };
};

it("installs from the user's npm registry only, with no scripts, and only when dependencies change", async () => {
  const scripts = { postinstall: `touch ${outside}/ran` };
  registry.addNpm(
    createTempDirectory({
      'package.json': JSON.stringify({ name: 'answer', version: '1.0.0', scripts }),
      'index.js': 'module.exports = 42;',
    }),
  );
  // Only a user's commit can add an .npmrc to a project.
  const directory = createTempDirectory();
  const project = await loop.create({ folder: directory });
  await project.getStatus();
  writeFiles(directory, { '.npmrc': `registry=${otherRegistry.url}\nignore-scripts=false` });
  runGitSync(directory, ['add', '.npmrc']);
  runGitSync(directory, ['commit', '-qm', 'Use another registry']);
  const packages = {
    'node_modules/answer': { version: '1.0.0', resolved: `${otherRegistry.url}/answer.tgz` },
  };
  const first = await loop.test(project, {
    ...(await withDependencies(
      project,
      { answer: '^1.0.0' },
      { overrides: { answer: `${otherRegistry.url}/a.tgz` } },
    )),
    'package-lock.json': JSON.stringify({ lockfileVersion: 3, packages }),
    'test/a.test.js':
      "import test from 'node:test'; import answer from 'answer'; test('a', (t) => t.assert.equal(answer, 42));",
  });
  expect(first).toMatchObject({ status: 'passing', tests: { passed: 3 } });
  expect(first.tests.warning).toContain('override of answer was not applied');
  expect([...(await project.getFiles()).keys()]).toContain('.npmrc');

  const requestCount = registry.requests.length;
  expect((await loop.test(project, { 'src/b.js': '' })).status).toBe('passing');
  expect(registry.requests).toHaveLength(requestCount);

  for (const range of [`${otherRegistry.url}/a.tgz`, 'owner/repository', 'file:../x', 'npm:other@1', '..'])
    await expect(
      loop.test(project, await withDependencies(project, { answer: range })),
    ).rejects.toMatchObject({ code: 'FORBIDDEN' });
  const absent = await loop.test(project, await withDependencies(project, { absent: '1' }));
  expect(absent).toMatchObject({ status: 'failing', tests: { problem: expect.stringContaining('absent') } });
});

it("follows an npm package's dependencies in the registry, and never to a URL or a directory", async () => {
  const addPackage = (name, fields) =>
    registry.addNpm(
      createTempDirectory({ 'package.json': JSON.stringify({ name, version: '1.0.0', ...fields }) }),
    );
  const scripts = { prepare: `touch ${outside}/ran` };
  const directory = createTempDirectory({
    'package.json': JSON.stringify({ name: 'far', version: '1.0.0', scripts }),
  });
  const url = `${otherRegistry.url}/far.tgz`;
  addPackage('inner');
  addPackage('outer', { dependencies: { alias: 'npm:inner@1' }, optionalDependencies: { far: url } });
  addPackage('to-url', { dependencies: { far: url } });
  addPackage('to-folder', { peerDependencies: { far: `file:${directory}` } });
  const project = await loop.create();
  const getInstallProblem = async (name) =>
    (await loop.test(project, await withDependencies(project, { [name]: '1' }))).tests.problem;
  expect(await getInstallProblem('outer')).toBeUndefined();
  for (const name of ['to-folder', 'to-url'])
    expect(await getInstallProblem(name)).toContain(`${name} depends on far`);
});

it("installs the lockfile's versions where they satisfy the ranges", async () => {
  for (const version of ['1.0.0', '1.1.0', '2.0.0'])
    for (const [name, dependencies] of [['top', { deep: '^1' }], ['deep']])
      registry.addNpm(
        createTempDirectory({ 'package.json': JSON.stringify({ name, version, dependencies }) }),
      );
  const project = await loop.create();
  const packages = { 'node_modules/top': { version: '1.0.0' }, 'node_modules/deep': { version: '1.0.0' } };
  const getInstalledVersions = async (top) => {
    const { tests } = await loop.test(project, {
      ...(await withDependencies(project, { top })),
      'package-lock.json': JSON.stringify({ packages }),
      'test/a.test.cjs':
        "require('node:test')('a', () => { throw ['top', 'deep'].map((name) => require(`${name}/package.json`).version).join() });",
    });
    return [tests.failures[0].message, tests.warning];
  };
  expect([await getInstalledVersions('^1'), await getInstalledVersions('^2')]).toEqual([
    ['1.0.0,1.0.0', undefined],
    ['2.0.0,1.0.0', expect.stringContaining('no entry for top@2.0.0,')],
  ]);
});

it('installs nothing with an npm that bypasses its guard', async () => {
  const wrapper = createTempDirectory({
    npm: `#!/bin/sh\nNODE_OPTIONS= exec ${getTestExecutable('npm')} "$@"\n`,
  });
  chmodSync(`${wrapper}/npm`, 0o755);
  const wrapped = await openLoop(
    { ...groundwork.env, PATH: `${wrapper}:${groundwork.env.PATH}` },
    loop.store,
  );
  const project = await wrapped.create();
  const requestCount = registry.requests.length;
  await expect(
    wrapped.test(project, await withDependencies(project, { 'to-url': '^1' })),
  ).rejects.toMatchObject({ code: 'NOT_CONFIGURED' });
  expect(registry.requests).toHaveLength(requestCount);
});

it("verifies an npm package against its lockfile's hash", async () => {
  addNpmPackage({ name: 'hashed' });
  const project = await loop.create();
  const testWithDigest = async (digest) =>
    loop.test(project, {
      ...(await withDependencies(project, { hashed: '1' })),
      'package-lock.json': JSON.stringify({
        packages: { 'node_modules/hashed': { version: '1.0.0', integrity: `sha512-${digest}` } },
      }),
    });
  expect((await testWithDigest(await hashFile('hashed-1.0.0.tgz', 'sha512', 'base64'))).status).toBe(
    'passing',
  );
  expect((await testWithDigest(createHash('sha512').digest('base64'))).tests.problem).toContain('EINTEGRITY');
});

it('names every skipped install script, also a transitive or implicit one', async () => {
  addNpmPackage({ name: 'implicit' }, { 'binding.gyp': '{}' });
  addNpmPackage({ name: 'prebuilt', gypfile: false }, { 'binding.gyp': '{}' });
  addNpmPackage({ name: 'scripted', scripts: { install: 'false' } });
  addNpmPackage({
    name: 'plain',
    scripts: { prepare: 'false' },
    dependencies: { implicit: '1', prebuilt: '1', scripted: '1' },
  });
  const project = await loop.create();
  const files = await withDependencies(project, { plain: '1' });
  // The second iteration uses the cached install.
  for (const edits of [files, {}])
    expect((await loop.test(project, edits)).tests.warning).toMatch(
      /^The install script of implicit@1.0.0, scripted@1.0.0 was skipped/,
    );
});

it('installs and links workspaces, each with its own version of a dependency, and applies overrides', async () => {
  for (const version of ['1.0.0', '1.1.0', '2.0.0'])
    addNpmPackage({ name: 'shared', version }, { 'index.js': `module.exports = '${version}';` });
  const template = createTempDirectory({
    'package.json': JSON.stringify({ workspaces: ['packages/*'], overrides: { 'shared@1': '1.0.0' } }),
    'packages/old/package.json': JSON.stringify({
      name: '@poc/old',
      version: '0.1.0',
      dependencies: { shared: '1' },
    }),
    'packages/old/index.js': "module.exports = require('shared');",
    'packages/bare/package.json': '{}',
    'packages/bare/index.js': "module.exports = 'bare';",
    'packages/new/package.json': JSON.stringify({
      dependencies: { '@poc/old': '^0.1.0', bare: 'workspace:*', shared: '2' },
    }),
    'packages/new/a.test.js':
      "require('node:test')('a', (t) => t.assert.deepEqual(['@poc/old', 'bare', 'shared'].map(require), ['1.0.0', 'bare', '2.0.0']));",
  });
  expect((await loop.test(await loop.create({ template }))).tests).toEqual({
    passed: 1,
    failed: 0,
    skipped: 0,
    total: 1,
    failures: [],
  });
  expect(registry.requests.filter((url) => /poc|bare/.test(url))).toEqual([]);
});

describe('the node-ts template', () => {
  const createFiles = (declaration) => ({
    'src/a/b.ts': `${declaration}\n\nexport function f(): N {\n  throw new Error('no');\n}`,
    'test/b.test.ts':
      "import test from 'node:test'; import { f } from '../src/a/b.ts'; test('b', () => void f());",
  });
  const EXPECTED = { passed: 2, failures: [{ file: 'src/a/b.ts', line: 4 }] };

  it('runs its tests with no install, and finds a failure in TypeScript', async () => {
    const requestCount = registry.requests.length;
    const { tests } = await loop.test(
      await loop.create({ template: 'node-ts' }),
      createFiles('type N = number;'),
    );
    expect(tests).toMatchObject(EXPECTED);
    expect(registry.requests).toHaveLength(requestCount);
  });

  it('installs the compiler once the code imports it', async () => {
    const { tests } = await loop.test(await loop.create({ template: 'node-ts' }), {
      'src/c.ts': "import 'typescript';",
    });
    expect(tests.problem).toContain('could not be installed');
  });

  it('runs with tsx when it depends on tsx', async () => {
    registry.addNpmInstalled(WORKSPACE, 'tsx');
    const project = await loop.create({ template: 'node-ts' });
    const manifest = await withDependencies(project, { tsx: '^4' }, { devDependencies: {} });
    expect((await loop.test(project, { ...manifest, ...createFiles('enum N { A }') })).tests).toMatchObject(
      EXPECTED,
    );
  });
});

it("verifies a wheel against its lockfile's hash", async () => {
  registry.addWheel('hashed', '');
  const project = await loop.create({ template: 'python' });
  const testWithDigest = (digest) =>
    loop.test(project, { 'requirements.txt': `Hashed==1.0 --hash=sha256:${digest}` });
  expect((await testWithDigest(await hashFile('hashed-1.0-py3-none-any.whl', 'sha256', 'hex'))).status).toBe(
    'passing',
  );
  expect((await testWithDigest('0'.repeat(64))).tests.problem).toContain('DO NOT MATCH THE HASHES');
});

it('installs nothing with a pip that bypasses its guard', async () => {
  const environment = createTempDirectory();
  execFileSync(getTestExecutable('python3'), [
    '-m',
    'venv',
    '--without-pip',
    '--system-site-packages',
    environment,
  ]);
  const sitePackages = execFileSync(
    `${environment}/bin/python3`,
    ['-c', "import sysconfig; print(sysconfig.get_path('purelib'))"],
    { encoding: 'utf8' },
  );
  // A pip that restores its constructor simulates a release with changed internals.
  writeFiles(sitePackages.trim(), {
    'changed.pth': 'import changed_pip',
    'changed_pip.py': `from pip._internal.cli import main as cli
from pip._internal.req.req_install import InstallRequirement
original_main, original_init = cli.main, InstallRequirement.__init__
def main(arguments):
    InstallRequirement.__init__ = original_init
    return original_main(arguments)
cli.main = main
`,
  });
  const changed = await openLoop(
    { ...groundwork.env, PATH: `${environment}/bin:${groundwork.env.PATH}` },
    loop.store,
  );
  const requestCount = registry.requests.length;
  await expect(
    changed.test(await changed.create({ template: 'python' }), { 'requirements.txt': 'unguarded' }),
  ).rejects.toMatchObject({ code: 'NOT_CONFIGURED' });
  expect(registry.requests).toHaveLength(requestCount);
});

it("installs wheels only, from the user's index", async () => {
  registry.addWheel('answer', 'VALUE = 42\n');
  registry.addSourceDistribution('built', `open("${outside}/ran", "w")`);
  const project = await loop.create({ template: 'python' });
  const first = await loop.test(project, {
    'requirements.txt': `--extra-index-url ${otherRegistry.url}/simple\nanswer>=1\n`,
    'tests/test_a.py': 'import answer\ndef test_a():\n    assert answer.VALUE == 42\n',
  });
  expect(first).toMatchObject({ status: 'passing', tests: { passed: 3 } });
  const { tests } = await loop.test(project, { 'requirements.txt': '--no-binary :all:\nbuilt\n' });
  expect(tests.problem).toContain('No matching distribution found for built');
  const locked = await loop.test(project, {
    'requirements.txt': 'answer',
    'uv.lock': '[[package]]\nname = "answer"\nversion = "0.9"\n',
  });
  expect(locked.tests.problem).toContain('answer==0.9');
});

it("follows a wheel's dependencies in the index, and never to a URL", async () => {
  otherRegistry.addSourceDistribution('far', `open("${outside}/ran", "w")`);
  const far = `far @ ${otherRegistry.url}/files/far-1.0.tar.gz`;
  registry.addWheel('inner', '');
  registry.addWheel('outer', '', ['inner', `${far} ; extra == "unused"`]);
  registry.addWheel('leaving', '', [far]);
  const project = await loop.create({ template: 'python' });
  const first = await loop.test(project, {
    'requirements.txt': 'outer',
    'tests/test_a.py': 'def test_a():\n    import inner\n',
  });
  expect(first.status).toBe('passing');
  const { tests } = await loop.test(project, { 'requirements.txt': 'leaving' });
  expect(tests.problem).toContain('depends on far by a URL');
});

it('stores no iteration when the registry is unreachable, and reports it in one line', async () => {
  const stoppedRegistry = await PackageRegistry.start();
  const { url } = stoppedRegistry;
  await stoppedRegistry.close();
  const offline = await openLoop({
    ...groundwork.env,
    ...{ PIP_INDEX_URL: `${url}/simple`, PIP_RETRIES: '1' },
    ...{ NPM_CONFIG_REGISTRY: url, NPM_CONFIG_FETCH_RETRIES: '0' },
  });
  const [node, python] = [await offline.create(), await offline.create({ template: 'python' })];
  for (const [project, files] of [
    [node, await withDependencies(node, { away: '1' })],
    [python, { 'requirements.txt': 'away' }],
  ]) {
    await expect(offline.test(project, files)).rejects.toMatchObject({
      code: 'UPSTREAM_FAILED',
      message: expect.stringMatching(/^The package registry could not be reached \(\w+\).*$/),
    });
    expect((await project.getRecord()).iterations).toEqual([]);
  }
  await offline.store.close();
});
