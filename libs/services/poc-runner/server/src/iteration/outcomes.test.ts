import { CliHarness } from '@groundwork/testing';
import { expireTimeoutOnOutput } from '../fixtures/expire-timeout';
import { openLoop } from '../fixtures/open-loop';

const loop = await openLoop(new CliHarness().env);
afterAll(() => loop.store.close());

const NODE_TEST = 'test/new.test.js';
const PYTHON_TEST = 'tests/test_new.py';
const IMPORTS =
  "import { describe, test } from 'node:test';\nconst fail = () => { throw new Error('no') };\n";

describe('an expected failure', () => {
  it('counts as skipped with node:test, also in a suite or subtest', async () => {
    const result = await loop.test(await loop.create(), {
      [NODE_TEST]: `${IMPORTS}test('option', { expectFailure: true }, fail);
test.expectFailure('method', fail);
test('todo', { skip: false, todo: true }, fail);
describe('suite', { expectFailure: 'reason' }, () => { test('inherits', fail) });`,
      'test/sub.test.js': `${IMPORTS}test('parent', (t) => t.test('subtest', { expectFailure: true }, fail));`,
    });
    expect(result).toMatchObject({ status: 'passing', tests: { passed: 3, skipped: 5 } });
    expect(result.newlyLocked).not.toContain(NODE_TEST);
  });

  it('fails when its body passes', async () => {
    const { tests } = await loop.test(await loop.create(), {
      [NODE_TEST]: `${IMPORTS}describe('suite', { expectFailure: true }, () => { test('passes', () => {}) });`,
    });
    expect(tests).toMatchObject({ failed: 1, failures: [{ name: 'suite > passes' }] });
  });

  it('counts as skipped with pytest and unittest', async () => {
    const result = await loop.test(await loop.create({ template: 'python' }), {
      [PYTHON_TEST]: `import pytest, unittest
@pytest.mark.xfail
def test_marked(): assert False
class TestCase(unittest.TestCase):
    @unittest.expectedFailure
    def test_decorated(self): self.fail()
    @unittest.expectedFailure
    def test_subtest(self):
        with self.subTest(): self.fail()
`,
    });
    expect(result).toMatchObject({ tests: { passed: 2, failed: 0, skipped: 3 } });
    expect(result.newlyLocked).not.toContain(PYTHON_TEST);
  });
});

describe('a new test that never ends', () => {
  const createNodeSource = (body) =>
    `${IMPORTS}test('first', () => new Promise(setImmediate));\ndescribe('suite', () => { test('endless', () => { ${body} }) });`;
  const createPythonSource = (body) =>
    `import threading\ndef test_first(): pass\ndef test_endless():\n    ${body}\n`;
  const FILE_START = /"start", ?"file": ?"tests?\/(test_)?new/;

  it.each([
    ['a busy loop', NODE_TEST, createNodeSource('for (;;);'), /endless/, 'endless'],
    ['a pending promise', NODE_TEST, createNodeSource('return new Promise(() => {})'), /endless/, 'endless'],
    [
      'an open handle',
      NODE_TEST,
      createNodeSource('setInterval(() => {}, 1000)'),
      /"suite > endless"[^]*/,
      expect.any(String),
    ],
    ['a loop at the top level', NODE_TEST, 'for (;;);', FILE_START, NODE_TEST],
    ['a busy loop', PYTHON_TEST, createPythonSource('while True: pass'), /test_endless/, 'test_endless'],
    [
      'a thread',
      PYTHON_TEST,
      createPythonSource('threading.Thread(target=threading.Event().wait).start()'),
      /"done"/,
      'test_endless',
    ],
    ['a loop at the top level', PYTHON_TEST, 'while True: pass', FILE_START, PYTHON_TEST],
  ])('is named and stays editable, with %s in %s', async (_cause, file, source, pattern, name) => {
    const isPython = file === PYTHON_TEST;
    const project = await loop.create({ template: isPython ? 'python' : 'node' });
    const files = { [file]: source, [isPython ? 'tests/test_health.py' : 'test/health.test.js']: null };
    expect(await expireTimeoutOnOutput(pattern, () => loop.test(project, files))).toMatchObject({
      status: 'failing',
      newlyLocked: [],
      tests: {
        failures: [{ name, testFile: file, message: expect.stringMatching(/did not end.*timeoutSeconds/) }],
      },
    });
    const corrected = await loop.test(project, {
      [file]: isPython ? createPythonSource('pass') : createNodeSource(''),
    });
    expect(corrected).toMatchObject({ status: 'passing', newlyLocked: [file] });
  });

  it("stays editable when node:test's own timeout ends it", async () => {
    const result = await loop.test(await loop.create(), {
      [NODE_TEST]: `${IMPORTS}test('endless', { timeout: 1 }, () => new Promise(() => {}));`,
    });
    expect(result).toMatchObject({
      newlyLocked: ['test/health.test.js'],
      tests: { failures: [{ name: 'endless' }] },
    });
  });
});
