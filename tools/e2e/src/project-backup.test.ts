import { existsSync, rmSync } from 'node:fs';
import {
  CliHarness,
  createTempDirectory,
  runGitSync,
  runInTerminal,
  startNats,
  waitUntil,
  writeFiles,
} from '@groundwork/testing';

const getData = async (groundwork, ...args) =>
  JSON.parse((await groundwork.run([...args, '--json'])).stdout).data;
const createProject = async (groundwork, name) => (await getData(groundwork, 'project', 'create', name)).path;
const runGit = (directory, ...commands) =>
  commands.map((command) => runGitSync(directory, command.split(' '))).at(-1);

it("restores the user's commits on every branch, and names what the backup lacks", async () => {
  const [source, target] = [new CliHarness(), new CliHarness()];
  const directory = await createProject(source, 'demo');
  writeFiles(directory, { 'idea.txt': 'idea' });
  runGit(
    directory,
    'checkout -b experiment',
    'add .',
    'commit -m Idea',
    'tag -m Release v1',
    'checkout main',
  );
  writeFiles(directory, { 'main.txt': 'main' });
  runGit(directory, 'add .', 'commit -m Main');
  writeFiles(directory, { 'README.md': 'stashed' });
  runGit(directory, 'stash');
  writeFiles(directory, { 'draft.txt': 'uncommitted' });
  const refs = runGit(directory, 'show-ref --heads --tags');

  const file = `${createTempDirectory()}/backup.gz`;
  const { exitCode, stderr } = await source.run(['backup', file]);
  expect(stderr).toMatch(
    /demo.*the stash is not included[^]*demo.*uncommitted edits are not included: draft.txt/,
  );
  expect([exitCode, runGit(directory, 'show-ref --heads --tags')]).toEqual([0, refs]);

  await target.run(['restore', file]);
  const { path } = await getData(target, 'project', 'status', 'demo');
  expect([runGit(path, 'show-ref --heads --tags'), runGit(path, 'status -sb')]).toEqual([refs, '## main']);
});

it('names a missing directory, an unfinished merge and a commit on no branch', async () => {
  const groundwork = new CliHarness();
  runGit(await createProject(groundwork, 'detached'), 'checkout --detach', 'commit --allow-empty -m Loose');
  const merging = await createProject(groundwork, 'merging');
  runGit(
    merging,
    'checkout -b side',
    'commit --allow-empty -m Side',
    'checkout main',
    'merge --no-ff --no-commit side',
  );
  rmSync(await createProject(groundwork, 'missing'), { recursive: true });
  expect((await getData(groundwork, 'backup', 'backup.gz')).omissions).toEqual([
    expect.stringMatching(/^Project detached .*is on no branch/),
    expect.stringMatching(/^Project merging .*unfinished merge/),
    expect.stringMatching(/^Project missing .*is missing/),
  ]);
});

describe('on NATS', () => {
  let nats, first, second;
  beforeAll(async () => {
    nats = await startNats();
    [first, second] = [1, 2].map(() => new CliHarness({}, { NATS_URL: nats.url }));
  });
  afterAll(async () => {
    await Promise.all([first.stopAll(), second.stopAll()]);
    await nats.stop();
  });

  it("names a directory on another machine, and removes that machine's copy of a deleted project", async () => {
    await first.startService('poc-runner');
    const directories = [await createProject(first, 'deleted'), await createProject(first, 'other')];
    await first.stopAll();
    expect((await getData(second, 'backup', 'backup.gz')).omissions[0]).toContain('is not on this machine');

    await second.startService('poc-runner');
    await runInTerminal(second, ['project', 'delete', 'deleted'], [[/Delete it/, 'y']]);
    await first.startService('poc-runner');
    await waitUntil(() => expect(directories.map(existsSync)).toEqual([false, true]));
  });
});
