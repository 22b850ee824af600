import { homedir } from 'node:os';
import { filterEnv } from '@groundwork/processes';
import { CliHarness } from '@groundwork/testing';
import { openLoop } from '../fixtures/open-loop';

// These tests use the registries that this user's npm and pip are configured with.
const { env } = new CliHarness(
  {},
  { ...filterEnv(process.env, /^(NPM|PIP|NODE|SSL|XDG)_|_(PROXY|CA_BUNDLE)$/i), HOME: homedir() },
);
const loop = await openLoop(env);
afterAll(() => loop.store.close());

const TIMEOUT_MS = 180_000;
const createManifest = (dependencies) =>
  JSON.stringify({ type: 'module', scripts: { test: 'node --test test/*.test.js' }, dependencies });

it(
  'installs a package from npm, and tests with it',
  async () => {
    const result = await loop.test(await loop.create(), {
      'package.json': createManifest({ ms: '^2.1.3' }),
      'test/ms.test.js':
        "import test from 'node:test'; import ms from 'ms'; test('parses', (t) => t.assert.equal(ms('2m'), 120_000));",
    });
    expect(result).toMatchObject({ status: 'passing', tests: { passed: 3 } });
  },
  TIMEOUT_MS,
);

it(
  'reports the skipped install script of a native npm package',
  async () => {
    const { tests } = await loop.test(await loop.create(), {
      'package.json': createManifest({ 'better-sqlite3': '^12' }),
      'test/db.test.js':
        "import test from 'node:test'; import Database from 'better-sqlite3'; test('opens', () => void new Database(':memory:'));",
    });
    expect(tests).toMatchObject({
      failed: 1,
      warning: expect.stringMatching(/install script of better-sqlite3@12\S+ was skipped/),
    });
  },
  TIMEOUT_MS,
);

it(
  'installs a package from PyPI, and tests with it',
  async () => {
    const result = await loop.test(await loop.create({ template: 'python' }), {
      'requirements.txt': 'idna>=3\n',
      'tests/test_idna.py':
        'import idna\ndef test_encodes():\n    assert idna.encode("bücher") == b"xn--bcher-kva"\n',
    });
    expect(result).toMatchObject({ status: 'passing', tests: { passed: 3 } });
  },
  TIMEOUT_MS,
);
