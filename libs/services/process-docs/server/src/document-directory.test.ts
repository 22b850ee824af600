import { renameSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { createTempDirectory, waitUntil, writeFiles } from '@groundwork/testing';
import * as fc from 'fast-check';
import { openHandbook } from './fixtures/open-handbook';

const kind = 'processes';

const readContents = (handbook) =>
  Object.fromEntries(
    handbook.list({ kind }).documents.map(({ name }) => [name, handbook.get({ kind, name }).content]),
  );
const waitForContents = (handbook, contents) =>
  waitUntil(() => expect(readContents(handbook)).toEqual(contents));

/** Creates or replaces a link atomically, as Kubernetes and git-sync do. */
function replaceLink(root, name, target) {
  symlinkSync(target, path.join(root, '.next'));
  renameSync(path.join(root, '.next'), path.join(root, name));
}

describe('changes', () => {
  it('are visible when a file is added, edited or removed', async () => {
    const root = createTempDirectory({ 'processes/a.md': 'one' });
    const handbook = await openHandbook(root);
    expect(readContents(handbook)).toEqual({ a: 'one' });
    writeFiles(root, { 'processes/a.md': 'uno!', 'processes/new/deep/b.md': 'two' });
    await waitForContents(handbook, { a: 'uno!', 'new/deep/b': 'two' });
    rmSync(path.join(root, 'processes/new'), { recursive: true });
    await waitForContents(handbook, { a: 'uno!' });
  });

  it('are visible when the directory is created after start-up', async () => {
    const root = createTempDirectory();
    const handbook = await openHandbook(root);
    expect(() => handbook.list({ kind })).toThrow(
      expect.objectContaining({
        code: 'NOT_CONFIGURED',
        message: expect.stringContaining(path.join(root, 'processes')),
        suggestion: expect.stringMatching(/groundwork init.*PROCESS_DIR/),
      }),
    );
    expect(handbook.listResources({ kind })).toEqual({ members: [] });
    expect(handbook.health().checks.map(({ status }) => status)).toEqual(['failed', 'warning']);
    writeFiles(root, { 'processes/a.md': 'one' });
    expect(readContents(handbook)).toEqual({ a: 'one' });
  });

  it('are visible when a link above the directory is replaced', async () => {
    const root = createTempDirectory({
      'v1/docs/a.md': 'apple',
      'v2/docs/a.md': 'pear',
      'v2/docs/b.md': 'new',
    });
    replaceLink(root, 'current', 'v1');
    const handbook = await openHandbook(root, { env: { PROCESS_DIR: 'current/docs' } });
    const countResults = async () => (await handbook.search({ query: 'pear', limit: 50 })).results.length;
    expect([readContents(handbook), await countResults()]).toEqual([{ a: 'apple' }, 0]);
    replaceLink(root, 'current', 'v2');
    expect([readContents(handbook), await countResults()]).toEqual([{ a: 'pear', b: 'new' }, 1]);
  });

  it('are visible when a ConfigMap is updated, with each document listed once', async () => {
    const root = createTempDirectory({ '..2026_01/a.md': 'old', '..2026_02/a.md': 'new' });
    replaceLink(root, '..data', '..2026_01');
    replaceLink(root, 'a.md', '..data/a.md');
    const handbook = await openHandbook(root, { env: { PROCESS_DIR: '.' } });
    expect(readContents(handbook)).toEqual({ a: 'old' });
    replaceLink(root, '..data', '..2026_02');
    await waitForContents(handbook, { a: 'new' });
  });
});

describe('several directories', () => {
  const files = {
    'docs/deploy.md': 'D',
    'docs/README.md': 'R',
    'docs/lists/go.md': 'G',
    'runbooks/deploy.md': 'B',
  };
  const openDirectories = (...directories) =>
    openHandbook(createTempDirectory(files), {
      env: { PROCESS_DIR: directories.join(path.delimiter), CHECKLIST_DIR: 'docs/lists' },
    });

  it('are named relative to their common ancestor', async () => {
    const handbook = await openDirectories('docs', 'runbooks');
    expect(readContents(handbook)).toEqual({
      docs: 'R',
      'docs/deploy': 'D',
      'docs/lists/go': 'G',
      'runbooks/deploy': 'B',
    });
    expect(handbook.list({ kind: 'checklists' }).documents).toMatchObject([{ name: 'go', path: 'go.md' }]);
  });

  it('list each document once when one is inside another', async () => {
    expect(readContents(await openDirectories('docs/lists', 'docs'))).toEqual({
      README: 'R',
      deploy: 'D',
      'lists/go': 'G',
    });
  });

  it('keep their names, with a warning, when one is missing', async () => {
    expect((await openDirectories('runbooks', 'gone')).list({ kind })).toMatchObject({
      documents: [{ name: 'runbooks/deploy', path: 'runbooks/deploy.md' }],
      warnings: [{ path: expect.stringMatching(/gone$/) }],
    });
  });
});

describe('excluded content', () => {
  it('includes hidden directories and node_modules', async () => {
    const root = createTempDirectory({
      'processes/.git/a.md': '',
      'processes/node_modules/b.md': '',
      'processes/c.md': 'C',
    });
    expect(readContents(await openHandbook(root))).toEqual({ c: 'C' });
  });

  it('includes links that leave the checkout, loop, dangle or point to a non-markdown file', async () => {
    const outside = createTempDirectory({ 'secret.md': 'Secret' });
    const root = createTempDirectory({ 'processes/z.md': 'Z', 'CONTRIBUTING.md': 'C', '.env': 'Secret' });
    replaceLink(root, 'processes/alias.md', 'z.md');
    replaceLink(root, 'processes/contributing.md', '../CONTRIBUTING.md');
    replaceLink(root, 'processes/loop', '.');
    replaceLink(root, 'processes/dangling.md', 'nowhere.md');
    replaceLink(root, 'processes/env.md', '../.env');
    replaceLink(root, 'processes/file.md', path.join(outside, 'secret.md'));
    replaceLink(root, 'processes/folder', outside);
    const handbook = await openHandbook(root);
    expect(readContents(handbook)).toEqual({ contributing: 'C', z: 'Z' });
    const skipped = handbook.list({ kind }).warnings.map((warning) => warning.path);
    expect(skipped.sort()).toEqual(['dangling.md', 'env.md', 'file.md', 'folder']);
    expect(readContents(await openHandbook(root, { env: { PROCESS_DIR: 'processes' } }))).toEqual({ z: 'Z' });
  });

  it('includes a handbook directory that is a link out of the checkout', async () => {
    const root = createTempDirectory();
    replaceLink(root, 'processes', createTempDirectory({ 'secret.md': 'Secret' }));
    expect((await openHandbook(root)).list({ kind })).toMatchObject({ total: 0, warnings: [{ path: '.' }] });
  });

  it('cannot be reached by any combination of links', async () => {
    const linkPath = fc.constantFrom(
      'processes/x',
      'processes/x.md',
      'processes/a/y',
      'processes/a/y.md',
      'z',
      'z.md',
    );
    const step = fc.constantFrom('..', '..', '.', 'a', 'x', 'y', 'z', 'processes', 'app', 'app-private');
    const end = fc.constantFrom('', 'secret.md', 'x.md', 'y.md', 'z.md');
    const links = fc.array(fc.tuple(linkPath, fc.array(step, { minLength: 1, maxLength: 3 }), end), {
      size: 'max',
      maxLength: 6,
    });
    await fc.assert(
      fc.property(links, async (linkSpecs) => {
        const files = {
          'app/processes/a/b.md': 'B',
          'app-private/secret.md': 'Secret',
          'secret.md': 'Secret',
        };
        const root = path.join(createTempDirectory(files), 'app');
        const targets = new Map(
          linkSpecs.map(([location, steps, last]) => [location, [...steps, last].filter(Boolean).join('/')]),
        );
        for (const [location, target] of targets) replaceLink(root, location, target);
        const handbook = await openHandbook(root);
        expect(readContents(handbook)).toEqual({ 'a/b': 'B' });
        await handbook.close();
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  it('cannot be reached by any name', async () => {
    const root = createTempDirectory({ 'processes/a.md': 'A', 'secret.md': 'Secret' });
    const handbook = await openHandbook(root);
    const step = fc.constantFrom('../', './', '/', '..\\', '%2e%2e/', '\0', 'processes/', `${root}/`);
    await fc.assert(
      fc.property(fc.array(step), fc.constantFrom('secret', 'secret.md'), (steps, file) => {
        expect(() => handbook.get({ kind, name: steps.join('') + file })).toThrow(
          expect.objectContaining({ code: 'PROCESS_NOT_FOUND' }),
        );
      }),
      { seed: 1 },
    );
  });
});

it('serves single files, and none of their siblings', async () => {
  const root = createTempDirectory({ 'ops/launch.md': 'one', 'ops/other.md': '', 'hr/hiring.md': 'two' });
  const openWithPaths = (...paths) =>
    openHandbook(root, { env: { PROCESS_DIR: paths.join(path.delimiter) } });
  expect(readContents(await openWithPaths('ops/launch.md'))).toEqual({ launch: 'one' });
  const handbook = await openWithPaths('ops/launch.md', 'hr/hiring.md');
  expect(readContents(handbook)).toEqual({ 'hr/hiring': 'two', 'ops/launch': 'one' });
  writeFiles(root, { 'hr/hiring.md': 'dos!' });
  rmSync(path.join(root, 'ops/launch.md'));
  await waitForContents(handbook, { 'hr/hiring': 'dos!' });
});
