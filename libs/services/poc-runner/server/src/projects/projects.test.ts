import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { LOCAL_USER } from '@groundwork/calls';
import { CliHarness, createTempDirectory, writeFiles } from '@groundwork/testing';
import { openLoop } from '../fixtures/open-loop';
import { commitDirectoryEdits } from '../publish/clean-history';

const groundwork = new CliHarness().configure({ poc: { projectFiles: 30 } });
const loop = await openLoop(groundwork.env);
const replica = await openLoop(new CliHarness().env, loop.store);
afterAll(() => loop.store.close());

const REMOTE = { id: 'ada', local: false };
const PNG = Buffer.from([0x89, 0x50, 0x4e, 0x47, 13, 10, 26, 10, 0, 255]);
const expectErrorCode = (work, code) => expect(work).rejects.toMatchObject({ code });
const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], {
    cwd,
    env: groundwork.env,
    stdio: 'pipe',
  }).toString();
const getDirectory = async (project) => (await project.getStatus()).path;

it.each(['a directory', 'a git URL'])(
  'copies %s byte for byte, and runs nothing that it declares',
  async (kind) => {
    const outside = createTempDirectory();
    const hook = `#!/bin/sh\ntouch ${outside}/ran\n`;
    const scripts = { preinstall: `touch ${outside}/ran`, pretest: `touch ${outside}/ran` };
    const source = createTempDirectory({
      'logo.png': PNG,
      empty: '',
      'run.sh': hook,
      'dos.txt': 'a\r\n',
      'package.json': JSON.stringify({ scripts }),
    });
    chmodSync(`${source}/run.sh`, 0o755);
    symlinkSync(outside, `${source}/out`);
    for (const args of [
      ['init', '-q'],
      ['add', '.'],
      ['commit', '-qm', 'Start'],
    ])
      git(source, ...args);
    git(source, 'config', 'core.fsmonitor', `${source}/run.sh`);
    writeFiles(source, { '.env': 'KEY=1', 'node_modules/a/index.js': '' });

    const project = await loop.create({ template: kind === 'a directory' ? source : `file://${source}` });
    await loop.test(project, { 'a.test.js': "require('node:test')('a', () => {});" });
    await expectErrorCode(loop.test(project, { 'out/x': '' }), 'FORBIDDEN');
    const directory = await getDirectory(project);
    expect(readdirSync(directory).sort()).toEqual([
      '.git',
      'a.test.js',
      'dos.txt',
      'empty',
      'logo.png',
      'out',
      'package.json',
      'run.sh',
    ]);
    for (const name of ['logo.png', 'empty', 'run.sh', 'dos.txt'])
      expect(readFileSync(`${directory}/${name}`)).toEqual(readFileSync(`${source}/${name}`));
    expect(statSync(`${directory}/run.sh`).mode & 0o100).toBe(0o100);
    expect(git(directory, 'status', '--porcelain')).toBe('');
    expect(readdirSync(outside)).toEqual([]);
  },
);

it('forks a project with its history and locks', async () => {
  const original = await loop.create({ name: 'original' });
  const { commit } = await loop.test(original, { 'src/a.js': '' });
  const fork = await loop.create({ template: 'original' });
  expect(await fork.getStatus()).toMatchObject({
    commit,
    status: 'untested',
    locked: ['test/health.test.js'],
  });
  await loop.test(fork, { 'src/a.js': null });
  expect((await original.getFiles()).has('src/a.js')).toBe(true);
});

it('overwrites no name and no directory', async () => {
  const results = await Promise.allSettled([loop.create({ name: 'twin' }), replica.create({ name: 'twin' })]);
  expect(results.map(({ reason }) => reason?.code).sort()).toEqual(['ALREADY_EXISTS', undefined]);
  const directory = createTempDirectory({ 'notes.txt': 'mine' });
  await expectErrorCode(loop.create({ folder: directory }), 'ALREADY_EXISTS');
  expect(readdirSync(directory)).toEqual(['notes.txt']);
  await expectErrorCode(loop.create({ template: 'cobol' }), 'TEMPLATE_NOT_FOUND');
  const large = createTempDirectory(
    Object.fromEntries(Array.from({ length: 31 }, (_, n) => [`${n}.js`, ''])),
  );
  await expectErrorCode(loop.create({ template: large }), 'TOO_LARGE');
});

it("denies a remote caller local directories, unlisted hosts and other users' projects", async () => {
  const directory = createTempDirectory();
  for (const request of [
    { folder: directory },
    { template: directory },
    { template: `file://${directory}` },
    { template: 'http://127.0.0.1:1/a.git' },
  ])
    await expectErrorCode(loop.create(request, REMOTE), 'FORBIDDEN');
  await loop.create({ name: 'private' });
  await expectErrorCode(loop.projects.open(REMOTE, 'private'), 'PROJECT_NOT_FOUND');
  await expectErrorCode(loop.create({ template: 'private' }, REMOTE), 'TEMPLATE_NOT_FOUND');
  await loop.create({ name: 'private', template: 'python' }, REMOTE);
  expect(await loop.projects.list(REMOTE)).toMatchObject([{ name: 'private', template: 'python' }]);
});

it('keeps a file that a user has committed, although it would otherwise be excluded', async () => {
  const directory = createTempDirectory();
  const project = await loop.create({ folder: directory });
  await project.getStatus();
  const names = ['.npmrc', 'build/a.txt'];
  writeFiles(directory, {
    '.gitignore': 'build/',
    '.npmrc': 'save-exact=true',
    'build/a.txt': '',
    'build/b.txt': '',
  });
  git(directory, 'add', '--force', ...names);
  git(directory, 'commit', '-qm', 'My own commit');

  const files = await project.getCommitFiles((await loop.test(project)).commit);
  expect([...names, 'build/b.txt'].filter((name) => files.has(name))).toEqual(names);
});

it("keeps a user's edits, commits and secrets", async () => {
  const directory = createTempDirectory();
  const project = await loop.create({ folder: directory });
  await project.getStatus();
  writeFiles(directory, { 'mine.txt': 'committed', '.env': 'KEY=1' });
  git(directory, 'add', 'mine.txt');
  git(directory, 'commit', '-qm', 'My own commit');
  writeFiles(directory, { 'README.md': 'edited', 'src/both.js': '// user' });
  rmSync(`${directory}/Dockerfile`);

  await expectErrorCode(loop.test(project, { '.env': 'KEY=2' }), 'FORBIDDEN');
  await loop.test(project, { 'src/both.js': '// agent', '.gitignore': null });
  const { commit } = await loop.test(project);
  const files = await project.getCommitFiles(commit);
  expect(
    ['mine.txt', 'README.md', 'src/both.js', 'Dockerfile', '.env'].map((name) =>
      files.get(name)?.content.toString(),
    ),
  ).toEqual(['committed', 'edited', '// agent', undefined, undefined]);
  expect(git(directory, 'log', '--format=%s')).toContain('My own commit');
  expect(git(directory, 'show', 'HEAD~:src/both.js')).toBe('// user');
  expect(git(directory, 'status', '--porcelain')).toBe('?? .env\n');

  const hasLock = () => readdirSync(`${groundwork.stateDirectory}/locks`).join().includes(project.key.id);
  expect(hasLock()).toBe(true);
  expect(await project.delete(new AbortController().signal)).toBe(directory);
  expect(existsSync(`${directory}/mine.txt`)).toBe(true);
  await expectErrorCode(project.getStatus(), 'PROJECT_NOT_FOUND');
  expect(hasLock()).toBe(false);
});

it('keeps an edit that is made while the tests run', async () => {
  const project = await loop.create();
  const directory = await getDirectory(project);
  const onStep = () => writeFiles(directory, { 'README.md': 'person' });
  await loop.iterations.run(project, [{ path: 'README.md', content: 'agent' }], {
    signal: new AbortController().signal,
    onStep,
  });
  expect(readFileSync(`${directory}/README.md`, 'utf8')).toBe('person');
});

it('loses no change in concurrent calls on two replicas, or when a directory is deleted', async () => {
  const localProject = await loop.create({ name: 'shared' });
  const replicaProject = await replica.projects.open(LOCAL_USER, 'shared');
  const directory = await getDirectory(localProject);
  writeFiles(directory, { 'mine.txt': '' });
  const results = await Promise.all(
    [0, 1, 2, 3].map((n) =>
      n % 2
        ? loop.test(localProject, { [`${n}.js`]: '' })
        : replica.test(replicaProject, { [`${n}.js`]: '' }),
    ),
  );
  expect(results.map(({ iteration }) => iteration).sort()).toEqual([1, 2, 3, 4]);
  expect(await localProject.getFiles()).toEqual(await replicaProject.getFiles());
  expect(git(directory, 'status', '--porcelain')).toBe('');

  rmSync(directory, { recursive: true });
  expect([...(await localProject.getFiles()).keys()]).toEqual(
    expect.arrayContaining(['0.js', '1.js', '2.js', '3.js', 'mine.txt']),
  );
});

it('is not passing once edits have been committed without a test', async () => {
  const project = await loop.create();
  await loop.test(project);
  await commitDirectoryEdits(project);
  expect((await project.getStatus()).status).toBe('passing');
  writeFiles(await getDirectory(project), { 'src/app.js': 'throw 1;' });
  await commitDirectoryEdits(project);
  const { status, tests } = await project.getStatus();
  expect([status, tests]).toEqual(['untested', undefined]);
});

it('commits nothing during a merge or on a detached HEAD', async () => {
  const project = await loop.create();
  const directory = await getDirectory(project);
  git(directory, 'checkout', '-q', '--detach');
  writeFiles(directory, { 'mine.txt': '' });
  await expectErrorCode(loop.test(project), 'FORBIDDEN');
  git(directory, 'checkout', '-qb', 'side');
  git(directory, 'add', '.');
  git(directory, 'commit', '-qm', 'Side');
  git(directory, 'checkout', '-q', 'main');
  git(directory, 'merge', '-q', '--no-ff', '--no-commit', 'side');
  await expectErrorCode(commitDirectoryEdits(project), 'FORBIDDEN');
  git(directory, 'commit', '-qm', 'Merge');
  expect((await loop.test(project)).status).toBe('passing');
});

it('reports a missing user directory, and each suggested recovery works', async () => {
  const directory = `${createTempDirectory()}/chosen`;
  const project = await loop.create({ name: 'moved', folder: directory });
  await loop.test(project, { 'a.txt': '' });
  renameSync(directory, `${directory}-moved`);
  await expect(loop.test(project)).rejects.toThrow(`${directory} no longer holds`);
  expect((await (await loop.create({ template: 'moved' })).getFiles()).has('a.txt')).toBe(true);

  renameSync(`${directory}-moved`, directory);
  expect((await loop.test(project)).iteration).toBe(2);
  rmSync(`${directory}/.git`, { recursive: true });
  await expectErrorCode(loop.test(project), 'PROJECT_NOT_FOUND');
  rmSync(directory, { recursive: true });
  mkdirSync(directory);
  expect(await getDirectory(project)).toBe(directory);
  expect(existsSync(`${directory}/a.txt`)).toBe(true);
});

describe('a nested git repository', () => {
  const createNestedRepository = (directory) => {
    writeFiles(directory, {
      'vendor/lib/a.js': '',
      'vendor/lib/.gitignore': 'built',
      'vendor/lib/built': '',
    });
    for (const args of ['init -q', 'add .', 'commit -qm Start'])
      git(`${directory}/vendor/lib`, ...args.split(' '));
  };

  it("is rejected in a project's directory, as a submodule too, until it is ignored", async () => {
    const project = await loop.create();
    const directory = await getDirectory(project);
    createNestedRepository(directory);
    await expect(loop.test(project)).rejects.toThrow('vendor/lib is a git repository');
    git(directory, 'add', 'vendor/lib');
    await expect(commitDirectoryEdits(project)).rejects.toThrow('vendor/lib is a git repository');
    git(directory, 'rm', '-qf', '--cached', 'vendor/lib');
    writeFiles(directory, { '.gitignore': 'vendor/lib' });
    expect((await loop.test(project)).status).toBe('passing');
  });

  it('is removed as a committed submodule by the steps that the error suggests', async () => {
    const project = await loop.create();
    const directory = await getDirectory(project);
    createNestedRepository(directory);
    git(directory, 'add', 'vendor/lib');
    git(directory, 'commit', '-qm', 'Add a submodule');
    await expect(loop.test(project)).rejects.toThrow('vendor/lib is a git repository');
    git(directory, 'rm', '-qf', '--cached', 'vendor/lib');
    writeFiles(directory, { '.gitignore': 'vendor/lib' });
    expect((await loop.test(project)).status).toBe('passing');
  });

  it('is copied from a template directory, and rejected in a template URL', async () => {
    const template = createTempDirectory();
    createNestedRepository(template);
    for (const args of ['init -q', 'add .', 'commit -qm Start']) git(template, ...args.split(' '));
    const files = await (await loop.create({ template })).getFiles();
    expect([...files.keys()]).toEqual(['vendor/lib/.gitignore', 'vendor/lib/a.js']);
    await expect(loop.create({ template: `file://${template}` })).rejects.toThrow('submodule vendor/lib');
  });
});

it('names the data that exceeds a store limit, and stays usable', async () => {
  const small = await openLoop(
    new CliHarness().configure({ store: { recordBytes: 20_000, blobBytes: 20_000 } }).env,
  );
  const project = await small.create({ name: 'full' });
  const tests = "for (let n = 0; n < 100; n++) require('node:test')('x'.repeat(300) + n, () => {});";
  await expect(small.test(project, { 'a.test.cjs': tests })).rejects.toThrow('list of the tests of full');
  await expect(small.test(project, { a: randomBytes(30_000).toString('hex') })).rejects.toThrow(
    'history of full',
  );
  expect(await small.test(project)).toMatchObject({ iteration: 1, status: 'passing' });
  await small.store.close();
});

it('rejects an oversized history before testing or packing, based on the compressed size of new content', async () => {
  const small = await openLoop(new CliHarness().configure({ store: { blobBytes: 50_000 } }).env);
  const project = await small.create({ name: 'full' });
  const [first, second] = [1, 2].map(() => randomBytes(25_000).toString('hex'));
  await small.test(project, { first, repetitive: 'a'.repeat(100_000) });
  expect((await small.test(project, { first: null, renamed: first })).iteration).toBe(2);

  const directory = await getDirectory(project);
  const objects = git(directory, 'count-objects');
  await expect(small.test(project, { second })).rejects.toThrow('history of full');
  writeFiles(directory, { second });
  await expect(commitDirectoryEdits(project)).rejects.toThrow('history of full');
  expect(git(directory, 'count-objects')).toBe(objects);
  await small.store.close();
});
