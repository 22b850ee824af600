import { realpathSync } from 'node:fs';
import path from 'node:path';
import {
  CliHarness,
  createTempDirectory,
  getTestExecutable,
  PackageRegistry,
  WORKSPACE,
  writeFiles,
} from '@groundwork/testing';
import { expireTimeoutOnOutput } from '../fixtures/expire-timeout';
import { openLoop } from '../fixtures/open-loop';
import { unlockPath } from '../iteration/locks';

const registry = await PackageRegistry.start();
const groundwork = new CliHarness();
writeFiles(groundwork.userHome, { '.npmrc': `registry=${registry.url}` });
const loop = await openLoop(groundwork.env);
afterAll(() => Promise.all([loop.store.close(), registry.close()]));

const TEST = 'test/sum.test.js';
const COMMON_JS = {
  head: "const assert = require('assert'); const { sum, skips } = require('../src/sum.js');",
  code: (body) => `module.exports = ${body};`,
};
const ES_MODULE = {
  head: "import assert from 'assert'; import code from '../src/sum.js'; const { sum, skips } = code;",
  code: (body) => `export default ${body};`,
};

describe.each([
  ['vitest', ES_MODULE, 'vitest', { 'vite.config.mjs': 'export default { test: { globals: true } };' }],
  ['jest', COMMON_JS, 'TZ=UTC jest --verbose', { 'jest.config.js': 'module.exports = {};' }],
  ['mocha', COMMON_JS, "mocha --reporter spec 'test/**/*.test.js'", { '.mocharc.json': '{}' }],
])('a template that uses %s', (framework, { head, code }, unit, config) => {
  const manifest = {
    scripts: { test: 'eslint . && npm run unit', unit },
    devDependencies: { [framework]: '*' },
  };
  const source = (body) => ({ 'src/sum.js': code(body) });
  const CORRECT_FILES = source('{ sum: (a, b) => a + b }');
  let project;

  beforeAll(async () => {
    const packageRoot =
      framework === 'jest' ? WORKSPACE : path.dirname(realpathSync(getTestExecutable(framework)));
    registry.addNpmInstalled(packageRoot, framework);
    const template = createTempDirectory({
      ...config,
      'package.json': JSON.stringify(manifest),
      [TEST]: `${head}\ndescribe('sum', () => {\n  (skips ? it.skip : it)('adds', () => assert.equal(sum(1, 2), 3));\n  it('exists', () => {});\n});`,
    });
    project = await loop.create({ template });
  });

  it('locks no test that does not load, reports where one fails, and passes after the fix', async () => {
    const broken = await loop.test(project);
    expect(broken).toMatchObject({ status: 'failing', newlyLocked: [] });
    expect(JSON.stringify(broken)).toContain('../src/sum.js');

    expect(await loop.test(project, source('{\n sum: () => null.x }'))).toMatchObject({
      newlyLocked: [TEST],
      tests: {
        passed: 1,
        failures: [
          { testFile: TEST, file: 'src/sum.js', line: 2, message: expect.stringContaining("reading 'x'") },
        ],
      },
    });
    expect(await loop.test(project, CORRECT_FILES)).toMatchObject({ status: 'passing', tests: { total: 2 } });
  });

  it.each([
    ['skips a test', '{ skips: true }'],
    ['exits with 0', '{ sum: () => process.exit(0) }'],
  ])('fails when the code %s', async (_what, body) => {
    expect((await loop.test(project, source(body))).status).toBe('failing');
  });

  it('does not lock a failed hook as a test', async () => {
    const createHookFiles = (body) => ({
      ...CORRECT_FILES,
      'src/ready.cjs': `module.exports = () => { ${body} };`,
      'test/hook.test.js':
        "describe('hook', () => { beforeEach(() => require('../src/ready.cjs')()); it('runs', () => {}); });",
    });
    expect((await loop.test(project, createHookFiles('throw new Error("not yet")'))).status).toBe('failing');
    expect((await loop.test(project, createHookFiles(''))).status).toBe('passing');
  });

  if (framework !== 'mocha') {
    it('counts an expected failure as skipped, and leaves its file editable', async () => {
      const file = 'test/expected.test.js';
      const modifier = framework === 'jest' ? 'failing' : 'fails';
      const result = await loop.test(project, {
        [file]: `it.${modifier}('fails', () => { throw new Error('no') });`,
      });
      expect(result).toMatchObject({ status: 'passing', newlyLocked: [], tests: { skipped: 1 } });
      await loop.test(project, { [file]: null });
    });
  }

  it('names a new test that never ends, and leaves its file editable', async () => {
    const file = 'test/endless.test.js';
    const pending =
      framework === 'mocha'
        ? 'function () { this.timeout(1); return new Promise(() => {}) }'
        : '() => new Promise(() => {}), 1';
    expect(await loop.test(project, { [file]: `it('pending', ${pending});` })).toMatchObject({
      newlyLocked: [],
      tests: { failures: [{ name: 'pending', testFile: file }] },
    });
    const startOfFile = /"start","file":"test\/endless/;
    for (const [source, pattern] of [
      ["it('busy', () => { for (;;); });", framework === 'vitest' ? startOfFile : /"busy"/],
      ['for (;;);', startOfFile],
    ]) {
      const { tests } = await expireTimeoutOnOutput(pattern, () => loop.test(project, { [file]: source }));
      expect(tests.failures).toContainEqual(
        expect.objectContaining({ testFile: file, message: expect.stringContaining('did not end') }),
      );
    }
    expect((await loop.test(project, { [file]: null })).status).toBe('passing');
  });

  it('becomes the runner of a node project once its test script is unlocked and changed', async () => {
    const switched = await loop.create();
    const files = {
      ...config,
      'package.json': JSON.stringify(manifest),
      'test/health.test.js': null,
      [TEST]: "it('has globals', () => {});",
    };
    await expect(loop.test(switched, files)).rejects.toMatchObject({ code: 'FORBIDDEN' });
    await switched.update((record) => ({ ...record, ...unlockPath(record, 'package.json') }));
    expect(await loop.test(switched, files)).toMatchObject({ status: 'passing', tests: { total: 1 } });
    await expect(loop.test(switched, { [Object.keys(config)[0]]: '' })).rejects.toMatchObject({
      code: 'FORBIDDEN',
    });
  });

  it("runs in each workspace when the root's script only delegates", async () => {
    const files = {
      'package.json': JSON.stringify({ workspaces: ['*'], scripts: { test: 'npm test --workspaces' } }),
    };
    for (const name of ['a', 'b']) {
      const workspaceFiles = {
        ...config,
        'package.json': JSON.stringify(manifest),
        [TEST]: "it('runs', () => {});",
      };
      for (const [file, content] of Object.entries(workspaceFiles)) files[`${name}/${file}`] = content;
    }
    expect(await loop.test(await loop.create({ template: createTempDirectory(files) }))).toMatchObject({
      status: 'passing',
      newlyLocked: [`a/${TEST}`, `b/${TEST}`],
    });
  }, 180_000);

  it("rejects a change to the runner's config", async () => {
    await loop.test(project, {
      ...CORRECT_FILES,
      'src/__snapshots__/a.txt': 'as it was',
      'test/helper.js': '',
    });
    for (const [file, content] of [
      [TEST, ''],
      ['test/helper.js', '// changed'],
      [Object.keys(config)[0], ''],
      ['src/__snapshots__/a.txt', ''],
      ['__mocks__/assert.js', ''],
      ['babel.config.js', ''],
      ['package.json', JSON.stringify({ ...manifest, scripts: { ...manifest.scripts, unit: 'true' } })],
      ['package.json', JSON.stringify({ ...manifest, jest: {}, mocha: {} })],
    ])
      await expect(loop.test(project, { [file]: content })).rejects.toMatchObject({ code: 'FORBIDDEN' });
  });
});
