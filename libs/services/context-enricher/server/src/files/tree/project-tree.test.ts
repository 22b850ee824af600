import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { createTempDirectory, waitUntil, writeFiles } from '@groundwork/testing';
import * as fc from 'fast-check';
import { ProjectTree } from './project-tree';

const LIMITS = { projectFiles: 1000, sourceFileBytes: 1000 };
const opened = [];
beforeEach(() => (process.env.XDG_CONFIG_HOME = createTempDirectory()));
afterEach(() => opened.splice(0).forEach((tree) => tree.close()));

function openTree(root, limits = {}) {
  const tree = new ProjectTree({ root, home: createTempDirectory(), limits: { ...LIMITS, ...limits } });
  opened.push(tree);
  return tree;
}

const listFiles = (tree) => [...tree.files().keys()].sort();
const scanFiles = (root) => listFiles(openTree(root));
const createEmptyFiles = (names) => Object.fromEntries(names.map((name) => [name, '']));

function runGit(cwd, ...args) {
  const { PATH, XDG_CONFIG_HOME } = process.env;
  const env = { PATH, XDG_CONFIG_HOME, HOME: homedir(), GIT_CONFIG_NOSYSTEM: '1' };
  return execFileSync('git', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
}

function createRepository(files, ...options) {
  const root = createTempDirectory(files);
  runGit(root, 'init', '--template=', ...options);
  return root;
}

const listGitFiles = (root) =>
  runGit(root, 'ls-files', '-z', '--cached', '--others', '--exclude-standard')
    .split('\0')
    .slice(0, -1)
    .sort();

describe('ignore rules', () => {
  const NAMES = [
    ...['a.ts', 'A.LOG', 'a.log', '#a', '!a', 'a ', 'é.ts', '[a]', 'b1', 'out/a.ts', 'src/out', 'src/a.log'],
    ...['src/deep/out/a.ts', 'plugins/a.ts', 'plugins/app/a.ts', 'plugins/other/a.ts'],
  ];

  it.each([
    'plugins/*\n!plugins/app',
    'plugins/\n!plugins/app',
    '*\n!*/\n!*.ts',
    '*.log\n!/a.log',
    'out/',
    '/out',
    '**/out/**',
    'src/**/a.ts',
    '#a\n\\!a\n\\[a]',
    '\\#a\na\\ \nb1  ',
    '?.ts',
    '??.ts',
    '[!a-b]*',
    'b[[:digit:]]\n[a',
    '\ufeffout\r\n*.log\r\n',
  ])('keep the same files as git under %j, with or without a repository', (rules) => {
    const files = { ...createEmptyFiles(NAMES), '.gitignore': rules };
    const root = createRepository(files);
    const expected = listGitFiles(root);
    expect(expected.length).toBeLessThanOrEqual(NAMES.length);
    expect(scanFiles(root)).toEqual(expected);
    expect(scanFiles(createTempDirectory(files))).toEqual(expected);
  });

  it('agree with git on any nested ignore files', async () => {
    const directories = ['', 'a/', 'b/', 'a/a/', 'a/b/', 'a/b/ab/'];
    const root = createRepository(
      createEmptyFiles(
        directories.flatMap((location) => ['c', 'ac', 'a.c', 'é'].map((name) => location + name)),
      ),
    );
    const glob = fc.constantFrom(
      ...String.raw`a b c a b * * ** ? . [ab] [!a] [a-c] []a] [ \a \* é`.split(' '),
    );
    const part = fc
      .array(glob, { minLength: 1, maxLength: 2 })
      .map((globs) => globs.join(''))
      // Contrary to its manual, git may let the stars of "a**" cross directories.
      .filter((text) => !/[^*]\*\*$/.test(text));
    const rule = fc
      .tuple(
        fc.constantFrom('', '', '!', '/', '!/'),
        fc.array(part, { minLength: 1, maxLength: 3 }),
        fc.constantFrom('', '', '/', ' ', '\r', '\\'),
      )
      .map(([start, parts, end]) => start + parts.join('/') + end);
    const file = fc.array(rule, { maxLength: 5 }).map((rules) => rules.join('\n'));
    await fc.assert(
      fc.property(file, file, file, (top, middle, bottom) => {
        writeFiles(root, { '.gitignore': top, 'a/.gitignore': middle, 'a/b/.gitignore': bottom });
        expect(scanFiles(root)).toEqual(listGitFiles(root));
      }),
      { seed: 4, numRuns: 300 },
    );
  });

  it("include the user's and the repository's exclude files, and core.ignoreCase", () => {
    writeFiles(process.env.XDG_CONFIG_HOME, { mine: '*.mine\n*.both' });
    const root = createRepository(createEmptyFiles(['a.mine', 'a.both', 'a.ours', 'B.OURS', 'a.ts']));
    writeFiles(root, { '.git/info/exclude': '*.ours\n!*.both' });
    runGit(root, 'config', 'core.excludesFile', `${process.env.XDG_CONFIG_HOME}/mine`);
    runGit(root, 'config', 'core.ignoreCase', 'true');
    expect(listGitFiles(root)).toEqual(['a.both', 'a.ts']);
    expect(scanFiles(root)).toEqual(['a.both', 'a.ts']);
  });

  it.each([
    ['2', 'sha1'],
    ['4', 'sha1'],
    ['2', 'sha256'],
  ])('do not apply to tracked files, in an index of version %s with %s', (version, hash) => {
    const files = {
      '.gitignore': 'out',
      ...createEmptyFiles(['out/a.ts', 'out/ab/é.ts', 'out/b.ts', 'out/c.ts']),
    };
    const root = createRepository(files, `--object-format=${hash}`);
    const tree = openTree(root);
    expect(listFiles(tree)).toEqual(['.gitignore']);
    runGit(root, 'add', '--force', 'out/a.ts', 'out/ab');
    runGit(root, 'add', '--force', '--intent-to-add', 'out/b.ts');
    runGit(root, 'update-index', '--index-version', version);
    expect(listFiles(tree)).toEqual(['.gitignore', 'out/a.ts', 'out/ab/é.ts', 'out/b.ts']);
  });

  it("apply from a project's ancestor directories, unless they ignore the whole project", () => {
    const names = ['apps/web/a.ts', 'apps/web/a.log', 'apps/web/out/a.ts', 'deps/lib/a.log'];
    const root = createRepository({
      '.gitignore': '*.log\ndeps',
      'apps/.gitignore': '/web/out',
      ...createEmptyFiles(names),
    });
    expect(scanFiles(`${root}/apps/web`)).toEqual(listGitFiles(`${root}/apps/web`));
    expect(scanFiles(`${root}/deps/lib`)).toEqual(['a.log']);
  });

  it('do not apply inside a nested repository, which has its own rules', () => {
    const root = createRepository({
      '.gitignore': '*.log',
      'sub/.gitignore': 'b',
      ...createEmptyFiles(['sub/a.log', 'sub/b']),
    });
    runGit(`${root}/sub`, 'init');
    expect(scanFiles(root)).toEqual(['.gitignore', 'sub/.gitignore', 'sub/a.log']);
  });
});

it('follows no link, and opens no pipe', () => {
  const outside = createTempDirectory({ 'b.ts': '', rules: '*' });
  const root = createTempDirectory({ 'src/a.ts': '' });
  const links = { out: outside, 'b.ts': `${outside}/b.ts`, loop: root, '.gitignore': `${outside}/rules` };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, path.join(root, name));
  execFileSync('mkfifo', [`${root}/pipe.ts`, `${root}/src/.gitignore`]);
  expect(scanFiles(root)).toEqual(['src/a.ts']);
});

it('skips secret files, lock files, minified output and media by name', () => {
  const kept = ['.env.example', '.github/ci.yml', 'admin.js', 'lock.go', 'package.json', 'secrets.ts'];
  const skipped = [
    ...[
      '.env',
      'api/.env.production',
      'tls.key',
      'id_ed25519',
      '.aws/config',
      'credentials.json',
      '.hg/hgrc',
    ],
    ...['package-lock.json', 'pnpm-lock.yaml', 'Cargo.lock', 'go.sum', 'a.min.js', 'a.js.map', 'logo.PNG'],
  ];
  expect(scanFiles(createTempDirectory(createEmptyFiles([...kept, ...skipped])))).toEqual(kept);
});

it("skips Groundwork's state directory, which holds its token", () => {
  const root = createTempDirectory(
    createEmptyFiles(['a.ts', 'state/token', 'state/config.yaml', 'statement/a.ts']),
  );
  const home = path.join(createTempDirectory(), 'link');
  symlinkSync(`${root}/state`, home);
  opened.push(new ProjectTree({ root, home, limits: LIMITS }));
  expect(listFiles(opened[0])).toEqual(['a.ts', 'statement/a.ts']);
});

it('rejects too many files without counting skipped ones, and recovers when there are fewer', () => {
  const root = createTempDirectory(createEmptyFiles(['a', 'b', 'c', 'logo.png']));
  const tree = openTree(root, { projectFiles: 2 });
  expect(() => tree.files()).toThrow(expect.objectContaining({ code: 'TOO_LARGE' }));
  rmSync(`${root}/c`);
  expect(listFiles(tree)).toEqual(['a', 'b']);
});

it('matches a full scan after any sequence of changes', async () => {
  const directory = fc.constantFrom('a', 'b', 'a/a', 'a/b', 'b/a/a');
  const text = fc.constantFrom('', 'a', '/b', 'x', '!x');
  const CHANGES = {
    write: (location, _, content) => writeFiles(location, { x: content }),
    ignore: (location, _, content) => writeFiles(path.dirname(location), { '.gitignore': content }),
    remove: (location) => rmSync(location, { recursive: true, force: true }),
    move(location, to) {
      if (!existsSync(location) || location.startsWith(to) || to.startsWith(location)) return;
      CHANGES.remove(to);
      mkdirSync(path.dirname(to), { recursive: true });
      renameSync(location, to);
    },
  };
  const change = fc.tuple(fc.constantFrom(...Object.keys(CHANGES)), directory, directory, text);
  await fc.assert(
    fc.property(fc.array(fc.array(change, { maxLength: 4 }), { maxLength: 5 }), async (bursts) => {
      const root = createTempDirectory(createEmptyFiles(['a/x', 'a/a/x', 'a/b/x', 'b/x', 'b/a/a/x']));
      const tree = openTree(root);
      tree.files();
      for (const burst of bursts) {
        for (const [kind, location, to, content] of burst)
          CHANGES[kind](`${root}/${location}`, `${root}/${to}`, content);
        const fresh = openTree(root);
        const expected = fresh.files();
        fresh.close();
        await waitUntil(() => expect(tree.files()).toEqual(expected));
      }
      tree.close();
    }),
    { seed: 4, numRuns: 30, endOnFailure: true },
  );
});

describe('a linked worktree', () => {
  function createCheckout() {
    const root = createRepository({ 'src/a.ts': '' });
    runGit(root, 'add', '.');
    runGit(root, '-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '--message=Start');
    return root;
  }

  it('is excluded when it is added while the project is open, and is a project itself', async () => {
    const root = createCheckout();
    const tree = openTree(root);
    tree.files();
    runGit(root, 'worktree', 'add', '.claude/worktrees/old');
    runGit(root, 'worktree', 'add', 'src/old-source');
    writeFiles(root, { 'z.ts': '' });
    await waitUntil(() => expect(listFiles(tree)).toEqual(['src/a.ts', 'z.ts']));
    expect(scanFiles(`${root}/src`)).toEqual(['a.ts']);
    expect(scanFiles(`${root}/.claude/worktrees/old`)).toEqual(['src/a.ts']);
  });

  it('is excluded from another linked worktree, and beside its main checkout', () => {
    const root = path.join(createTempDirectory(), 'main');
    renameSync(createCheckout(), root);
    runGit(root, 'worktree', 'add', '../outer');
    runGit(root, 'worktree', 'add', '../outer/inner');
    expect(scanFiles(path.join(root, '../outer'))).toEqual(['src/a.ts']);
    expect(scanFiles(path.dirname(root))).toEqual(['main/src/a.ts']);
  });

  it('is excluded after the project is copied or moved', () => {
    const root = createCheckout();
    runGit(root, 'worktree', 'add', 'old');
    const copy = createTempDirectory();
    cpSync(root, copy, { recursive: true });
    expect(scanFiles(copy)).toEqual(['src/a.ts']);
    rmSync(root, { recursive: true });
    expect(scanFiles(copy)).toEqual(['src/a.ts']);
  });

  it('is included when it is the only checkout of its repository, as a submodule is', () => {
    const root = createCheckout();
    runGit(createCheckout(), 'worktree', 'add', `${root}/other`);
    runGit(root, '-c', 'protocol.file.allow=always', 'submodule', 'add', createCheckout(), 'worktrees/sub');
    expect(scanFiles(root)).toEqual(['.gitmodules', 'other/src/a.ts', 'src/a.ts', 'worktrees/sub/src/a.ts']);
  });
});
