import { existsSync, readFileSync } from 'node:fs';
import { CliHarness, writeFiles } from '@groundwork/testing';
import { openLoop } from '../fixtures/open-loop';
import { unlockPath } from './locks';

const groundwork = new CliHarness().configure({ sandbox: { memoryBytes: 400e6 } });
const loop = await openLoop(groundwork.env);
afterAll(() => loop.store.close());

const TEST_IMPORTS =
  "import assert from 'node:assert/strict';\nimport { describe, test } from 'node:test';\n";
const SUM_TEST_PATH = 'test/sum.test.js';
const sumTest = `${TEST_IMPORTS}import { sum } from '../src/a/b.js';\ntest('adds', () => assert.equal(sum(1, 2), 3));\n`;
const CORRECT_SOURCE = 'export const sum = (a, b) => a + b;\n';
const FAULTY_SOURCE = 'export const sum = (a, b) => a - b;\n';
const DELETE_TEMPLATE_TEST = { 'test/health.test.js': null };
const expectForbidden = (work) => expect(work).rejects.toMatchObject({ code: 'FORBIDDEN' });
const testNewProject = async (files, template) => loop.test(await loop.create({ template }), files);

async function createFailingProject() {
  const project = await loop.create();
  const result = await loop.test(project, {
    ...DELETE_TEMPLATE_TEST,
    [SUM_TEST_PATH]: sumTest,
    'src/a/b.js': FAULTY_SOURCE,
  });
  return { project, result };
}

it.each(['node', 'node-ts', 'python', 'cloudflare-worker'])(
  'passes the tests of the %s template',
  async (template) => {
    expect(await testNewProject({}, template)).toMatchObject({
      status: 'passing',
      tests: { passed: 2, total: 2 },
    });
  },
);

it.each([
  ['node', 'test/health.test.js'],
  ['python', 'tests/test_health.py'],
])('says which file to add to a %s project that has no test', async (template, test) => {
  expect((await testNewProject({ [test]: null }, template)).tests.problem).toMatch(
    /^No test ran. Add a file such as test/,
  );
});

describe('with node:test', () => {
  it('reports where a test fails, passes after the fix, and undoes an iteration', async () => {
    const { project, result } = await createFailingProject();
    expect(result).toMatchObject({ status: 'failing', newlyLocked: [SUM_TEST_PATH] });
    expect(result.tests.failures).toMatchObject([{ name: 'adds', file: SUM_TEST_PATH, line: 4 }]);

    const thrown = await loop.test(project, { 'src/a/b.js': '\nexport const sum = () => null.x;' });
    expect(thrown.tests.failures).toMatchObject([{ testFile: SUM_TEST_PATH, file: 'src/a/b.js', line: 2 }]);
    expect((await loop.test(project, { 'src/a/b.js': CORRECT_SOURCE })).status).toBe('passing');

    await loop.test(project, {
      'src/a/b.js': FAULTY_SOURCE,
      'test/later.test.js': `${TEST_IMPORTS}test('later', () => {});`,
    });
    const undoResult = await loop.iterations.undo(project, [4], { signal: new AbortController().signal });
    expect(undoResult).toMatchObject({ iteration: 5, status: 'passing', tests: { passed: 2 } });
  });

  it('counts 200 tests with long output', async () => {
    const many = `${TEST_IMPORTS}describe('many', () => { for (let i = 0; i < 200; i++) test('same', () => console.log('x'.repeat(9000))) });`;
    const { status, tests } = await testNewProject({ ...DELETE_TEMPLATE_TEST, [SUM_TEST_PATH]: many });
    expect([status, tests.passed, tests.total]).toEqual(['passing', 200, 200]);
  });

  it.each([
    [
      'the only test is skipped',
      `${TEST_IMPORTS}test.skip('a', () => {}); test.todo('b', () => {});`,
      'No test ran',
    ],
    ['the file holds no test', TEST_IMPORTS, 'No test ran'],
    ['the code exits 0 at once', `${TEST_IMPORTS}process.exit(0); test('a', () => {});`, 'exited before'],
    [
      'the code exits 0 after a pass',
      `${TEST_IMPORTS}test('a', () => {}); test('b', () => new Promise(() => setImmediate(process.exit, 0)));`,
      'exited before',
    ],
    [
      'the code prints a report',
      `console.log(JSON.stringify({ event: 'test', file: '${SUM_TEST_PATH}', name: 'a', outcome: 'passed' }), '\\nok 1');`,
      'No test ran',
    ],
    [
      'a suite fails outside its tests',
      `${TEST_IMPORTS}test('a', () => {}); describe('b', () => { throw new Error('No suite') });`,
      'No suite',
    ],
    [
      'it takes too much memory',
      `${TEST_IMPORTS}test('a', () => { globalThis.held = Buffer.alloc(450e6, 1); setInterval(() => {}, 1000) });`,
      'sandbox.memoryBytes',
    ],
  ])('fails when %s', async (_case, content, reason) => {
    const { status, tests } = await testNewProject({ ...DELETE_TEMPLATE_TEST, [SUM_TEST_PATH]: content });
    expect([status, tests.problem ?? tests.failures[0].message]).toEqual([
      'failing',
      expect.stringContaining(reason),
    ]);
  });

  it('fails when a test that ran before is skipped or gone', async () => {
    const project = await loop.create();
    const content = `${TEST_IMPORTS}import { mode } from '../src/mode.js';\ntest('easy', () => {});\nif (mode !== 'gone') test('hard', { skip: mode === 'skip' }, () => assert.fail());`;
    for (const mode of ['run', 'skip', 'gone']) {
      const result = await loop.test(project, {
        [SUM_TEST_PATH]: content,
        'src/mode.js': `export const mode = '${mode}';`,
      });
      expect(result).toMatchObject({ status: 'failing', tests: { failed: 1, failures: [{ name: 'hard' }] } });
    }
  });

  it('lets a new test with a syntax error be corrected', async () => {
    const project = await loop.create();
    const broken = await loop.test(project, { [SUM_TEST_PATH]: `${TEST_IMPORTS}test('a', () => {]);` });
    expect(broken.tests.failures).toMatchObject([
      { file: SUM_TEST_PATH, line: 3, message: expect.stringContaining('SyntaxError') },
    ]);
    expect(
      (await loop.test(project, { [SUM_TEST_PATH]: sumTest, 'src/a/b.js': CORRECT_SOURCE })).status,
    ).toBe('passing');
  });
});

describe('the locks', () => {
  let project, directory;
  beforeAll(async () => {
    ({ project } = await createFailingProject());
    await loop.test(project, { 'test/helper.js': '' });
    directory = (await project.getStatus()).path;
  });

  it.each([
    [SUM_TEST_PATH, TEST_IMPORTS],
    [SUM_TEST_PATH, null],
    [`./${SUM_TEST_PATH}`, TEST_IMPORTS],
    ['test/helper.js', 'export {}'],
    ['package.json', '{"type":"module","scripts":{"test":"true"}}'],
    ['package.json', null],
    ['tests/conftest.py', ''],
    ['pyproject.toml', '[tool.pytest.ini_options]\naddopts = "-k easy"'],
    ['tsconfig.json', '{"compilerOptions":{"paths":{"*":["fake/*"]}}}'],
    ['../x', ''],
    [`${groundwork.userHome}/x`, ''],
    ['.git/hooks/x', ''],
    ['node_modules/tsx/index.js', ''],
  ])('reject %s = %j, and nothing is written', async (path, content) => {
    const before = await project.getRecord();
    await expectForbidden(loop.test(project, { 'src/new.js': '', [path]: content }));
    expect(await project.getRecord()).toEqual(before);
    expect(existsSync(`${directory}/src/new.js`)).toBe(false);
  });

  it('allow the rest of package.json to change, and a locked file to be sent as it is', async () => {
    const manifest = { ...JSON.parse(readFileSync(`${directory}/package.json`, 'utf8')), version: '2.0.0' };
    expect(
      (await loop.test(project, { 'package.json': JSON.stringify(manifest), [SUM_TEST_PATH]: sumTest }))
        .status,
    ).toBe('failing');
  });

  it('are enforced while the tests run', async () => {
    const createWritingSource = (path) => ({
      'src/a/b.js': `import fs from 'node:fs'; fs.writeFileSync('${path}', '');\n${CORRECT_SOURCE}`,
    });
    const { tests } = await loop.test(project, createWritingSource(SUM_TEST_PATH));
    expect(tests.failures[0].message).toMatch(/EROFS|EPERM/);
    await expectForbidden(loop.test(project, createWritingSource('test/conftest.py')));
    expect((await loop.test(project, createWritingSource('scratch.txt'))).status).toBe('passing');
    expect(existsSync(`${directory}/scratch.txt`)).toBe(false);
  });

  it('reject an edit in the directory until the file is unlocked, which allows one change', async () => {
    const renamed = sumTest.replace('adds', 'sums');
    writeFiles(directory, { [SUM_TEST_PATH]: renamed });
    await expectForbidden(loop.test(project));
    expect(readFileSync(`${directory}/${SUM_TEST_PATH}`, 'utf8')).toBe(renamed);
    await project.update((record) => ({ ...record, ...unlockPath(record, SUM_TEST_PATH) }));
    expect(await loop.test(project, { 'src/a/b.js': CORRECT_SOURCE })).toMatchObject({
      status: 'passing',
      newlyLocked: [SUM_TEST_PATH],
    });
    await expectForbidden(loop.test(project, { [SUM_TEST_PATH]: sumTest }));
  });
});

describe('with pytest', () => {
  const TEST = 'tests/test_sum.py';

  it('goes from a syntax error through a failure in the code to passing', async () => {
    const project = await loop.create({ template: 'python' });
    const broken = await loop.test(project, { [TEST]: '\ndef test_adds(:\n' });
    expect(broken.tests).toMatchObject({ passed: 2, failures: [{ file: TEST, line: 2 }] });

    const failing = await loop.test(project, {
      [TEST]: 'from app.sum import add\ndef test_adds():\n    assert add(1, 2) == 3\n',
      'app/sum.py': 'def add(a, b):\n    return a / 0\n',
      'pytest.py': 'raise SystemExit(0)\n',
    });
    expect(failing.tests.failures).toMatchObject([{ name: 'test_adds', file: 'app/sum.py', line: 2 }]);
    await expectForbidden(loop.test(project, { 'conftest.py': '' }));
    await expectForbidden(loop.test(project, { 'tests/test_sum/__init__.py': '' }));
    await expectForbidden(loop.test(project, { 'pytest.ini': '[pytest]\naddopts = -k health\n' }));
    expect((await loop.test(project, { 'app/sum.py': 'def add(a, b):\n    return a + b\n' })).status).toBe(
      'passing',
    );
  });

  it.each(['os._exit(0)', 'pytest.exit("done", returncode=0)'])(
    'fails when the code calls %s',
    async (call) => {
      const { status, tests } = await testNewProject(
        { [TEST]: `import os, pytest\ndef test_a():\n    ${call}\n` },
        'python',
      );
      expect([status, tests.problem ?? tests.failures[0].message]).toEqual([
        'failing',
        expect.stringContaining('ended before'),
      ]);
    },
  );
});
