import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { LOCAL_USER } from '@groundwork/calls';
import { loadServiceSettings } from '@groundwork/config';
import manifest from '@groundwork/poc-runner/contract';
import { CliHarness, createTempDirectory, runGitSync, writeFiles } from '@groundwork/testing';
import { openLoop } from '../fixtures/open-loop';
import { publishHistory } from '../publish/publish';

const { env } = new CliHarness();
const settings = await loadServiceSettings(manifest, {}, env);
const loop = await openLoop(env);
const replica = await openLoop(new CliHarness().env, loop.store);
afterAll(() => loop.store.close());

const { signal } = new AbortController();
const PASSING_TEST = "require('node:test')('a', () => {});";
const FAILING_TEST = "require('node:test')('a', () => { throw 1; });";
let project, directory, remote;

const git = (command) => runGitSync(directory, command.split(' '));
const runRemoteGit = (command) => runGitSync(remote, command.split(' '));
const publishProject = (request = {}) =>
  publishHistory(project, { name: project.key.name, remote, ...request }, settings, {
    caller: LOCAL_USER,
    signal,
  });
const testOnReplica = async (files) =>
  replica.test(await replica.projects.open(LOCAL_USER, project.key.name), files);
const expectLocked = (path) =>
  expect(loop.test(project)).rejects.toMatchObject({ code: 'FORBIDDEN', details: { path } });
const listFiles = async (commit) => [...(await project.getCommitFiles(commit)).keys()];

function commitFiles(files, options = '-m Change') {
  writeFiles(directory, files);
  git('add --all');
  git(`commit ${options}`);
  return git('rev-parse HEAD');
}

async function rebuildDirectory() {
  rmSync(directory, { recursive: true });
  await project.getStatus();
}

beforeEach(async () => {
  const template = createTempDirectory({ 'package.json': '{}', 'base.test.cjs': PASSING_TEST });
  project = await loop.create({ template });
  directory = (await project.getStatus()).path;
  remote = createTempDirectory();
  runRemoteGit('init --bare');
});

describe('after an iteration on another branch', () => {
  let mainTip, experimentTip;
  beforeEach(async () => {
    mainTip = git('rev-parse main');
    git('checkout -b experiment');
    commitFiles({ 'idea.txt': '' });
    experimentTip = (await loop.test(project, { 'idea.test.cjs': FAILING_TEST })).commit;
    git('checkout main');
  });

  it('tests and publishes each branch as it is, to the remote branch of its own name', async () => {
    expect(await project.getStatus()).toMatchObject({ branch: 'main', commit: mainTip, status: 'untested' });
    expect(await publishProject()).toMatchObject({ branch: 'main', commit: mainTip, tests: 'untested' });
    expect(await loop.test(project)).toMatchObject({ status: 'passing', commit: mainTip });

    git('checkout experiment');
    expect(await project.getStatus()).toMatchObject({ status: 'failing', tests: { failed: 1 } });
    expect(await publishProject()).toMatchObject({ branch: 'experiment', tests: 'failing' });
    expect(git('status -sb')).toBe('## experiment...origin/experiment');
    for (const runGit of [git, runRemoteGit])
      expect(runGit('rev-parse main experiment')).toBe(`${mainTip}\n${experimentTip}`);
  });

  it('stores an explicit remote branch for that local branch only', async () => {
    await publishProject({ branch: 'poc' });
    git('checkout experiment');
    expect((await publishProject()).branch).toBe('experiment');
    git('checkout main');
    expect((await publishProject()).branch).toBe('poc');
  });

  it('merges nothing into a branch that has diverged', async () => {
    const userCommit = commitFiles({ 'main.txt': '' });
    const { commit } = await loop.test(project, { 'agent.txt': '' });
    expect(git('rev-list main')).toBe([commit, userCommit, mainTip].join('\n'));
    expect(existsSync(`${directory}/idea.txt`)).toBe(false);
  });

  it('rebuilds the directory and forks the project with every branch and tag', async () => {
    git('tag -m Release v1 experiment');
    git('branch -m main trunk');
    commitFiles({ 'trunk.txt': '' });
    const refs = git('show-ref --heads --tags');
    const fork = await loop.create({ template: project.key.name });
    await rebuildDirectory();
    for (const root of [directory, (await fork.getStatus()).path]) {
      expect(runGitSync(root, ['show-ref', '--heads', '--tags'])).toBe(refs);
      expect(runGitSync(root, ['status', '-sb'])).toBe('## trunk');
    }
  });

  it('keeps the iteration when its branch is deleted', async () => {
    git('branch -D experiment');
    await loop.test(project);
    git('reflog expire --expire=now --all');
    git('gc --prune=now');
    expect(await listFiles(experimentTip)).toContain('idea.txt');
    await rebuildDirectory();
    expect(git('branch')).toBe('* main');
    expect(await listFiles(experimentTip)).toContain('idea.txt');
  });

  it("adds a replica's iteration to the branch that it was made on", async () => {
    const { commit } = await testOnReplica({ 'replica.txt': '' });
    await project.getStatus();
    expect(git('rev-parse HEAD experiment experiment~')).toBe([mainTip, commit, experimentTip].join('\n'));

    await loop.test(project);
    const next = await testOnReplica({ 'next.txt': '' });
    expect(await listFiles(next.commit)).toEqual(['base.test.cjs', 'next.txt', 'package.json']);
    expect([git('rev-parse HEAD'), git('status -sb')]).toEqual([next.commit, '## main']);
  });

  it.each([
    ['a test that main shares', 'base.test.cjs', []],
    ['a merged test', 'idea.test.cjs', ['merge experiment']],
    ['a test after a merge commit', 'idea.test.cjs', ['commit --allow-empty -m A', 'merge experiment']],
    ['a cherry-picked test', 'idea.test.cjs', ['cherry-pick experiment']],
    ['a test on a new branch', 'idea.test.cjs', ['checkout -b other experiment']],
    ['a test on a renamed branch', 'idea.test.cjs', ['checkout experiment', 'branch -m other']],
    ['a test on an orphan branch', 'idea.test.cjs', ['checkout --orphan other experiment']],
  ])('keeps the lock on %s', async (_case, path, commands) => {
    commands.forEach(git);
    commitFiles({ [path]: `${PASSING_TEST} // weakened` });
    await expectLocked(path);
    git(`rm ${path}`);
    if (!commands[0]?.startsWith('cherry-pick')) await expectLocked(path);
  });

  it('keeps the locks after a reset, a backup of the refs and a rebuild', async () => {
    await loop.test(project);
    git('checkout experiment');
    git('reset --hard main');
    await expectLocked('idea.test.cjs');
    await project.storeRefs();
    await rebuildDirectory();
    await expectLocked('idea.test.cjs');
  });

  it.each(['checkout -b other', 'branch -m other'])(
    'keeps the locks after "git %s" and an amend',
    async (command) => {
      git('checkout experiment');
      git(command);
      git('rm idea.test.cjs');
      git('reset --soft main');
      git('commit -m Squashed');
      await expectLocked('idea.test.cjs');
    },
  );

  it('starts a new branch with the locks of its parent branch', async () => {
    git('checkout -b other');
    commitFiles({ 'other.txt': '' });
    expect((await loop.test(project)).status).toBe('passing');
  });

  it('accepts the merge of a change that was unlocked on the other branch', async () => {
    await loop.test(project);
    git('checkout experiment');
    await project.update((record) => ({ ...record, unlocked: ['base.test.cjs', 'idea.test.cjs'] }));
    await loop.test(project, { 'base.test.cjs': null, 'idea.test.cjs': PASSING_TEST });
    git('checkout main');
    expect((await project.getStatus()).locked).toEqual(['base.test.cjs']);
    git('merge experiment');
    expect(await loop.test(project)).toMatchObject({ status: 'passing', tests: { total: 1 } });
  });
});

it.each([['reset --hard HEAD~'], ['commit --amend -m Reworded'], ['rebase --onto HEAD~2 HEAD~']])(
  'follows "git %s", on a replica too, and keeps the replaced iteration',
  async (command) => {
    await testOnReplica({ 'first.txt': '' });
    const { commit } = await loop.test(project, { 'second.txt': '' });
    await testOnReplica();
    git(command);
    const tip = git('rev-parse HEAD');
    expect((await publishProject()).commit).toBe(tip);
    expect((await testOnReplica()).commit).toBe(tip);
    await rebuildDirectory();
    expect(git('rev-parse HEAD')).toBe(tip);
    expect(await listFiles(commit)).toContain('second.txt');
  },
);

it.each([
  ['a commit', 'commit --allow-empty -m User', ['first.txt', 'replica.txt']],
  ['a reset', 'reset --hard HEAD~', ['replica.txt']],
])("merges a replica's iteration on the same branch with %s", async (_case, command, expected) => {
  await loop.test(project, { 'first.txt': '' });
  git(command);
  const commits = [git('rev-parse HEAD'), (await testOnReplica({ 'replica.txt': '' })).commit];
  const { commit } = await loop.test(project);
  expect(git('rev-parse HEAD^@')).toBe(commits.join('\n'));
  expect((await listFiles(commit)).filter((name) => name.endsWith('.txt'))).toEqual(expected);
  expect(git('status --porcelain')).toBe('');
});

it('keeps a stash, and neither tests nor publishes it', async () => {
  writeFiles(directory, { 'base.test.cjs': FAILING_TEST });
  git('stash');
  expect((await loop.test(project, { 'a.txt': '' })).status).toBe('passing');
  await publishProject();
  expect(runRemoteGit('for-each-ref --format=%(refname)')).toBe('refs/heads/main');
  git('stash pop');
  expect(readFileSync(`${directory}/base.test.cjs`, 'utf8')).toBe(FAILING_TEST);
});

it('commits on the tested branch when another is checked out while the tests run', async () => {
  const onStep = () => git('checkout -b other');
  const { commit } = await loop.iterations.run(project, [{ path: 'a.txt', content: '' }], { signal, onStep });
  await project.getStatus();
  expect([git('rev-parse main'), git('rev-parse other')]).toEqual([commit, git('rev-parse main~')]);
  expect(git('status -sb')).toBe('## other');
});

it('does not commit again a file that the user has untracked', async () => {
  await loop.test(project, { 'notes.txt': 'private' });
  git('rm --cached notes.txt');
  commitFiles({ '.gitignore': 'notes.txt' });
  expect(await listFiles((await publishProject()).commit)).not.toContain('notes.txt');
});

it('publishes no branch that is at a skipped commit', async () => {
  commitFiles({ 'key.js': `export const key = 'ghp_${crypto.randomUUID().replaceAll('-', '')}AbCd';` });
  git('branch leaking');
  commitFiles({ 'key.js': '' });
  await publishProject({ skipSecretCommits: true });
  git('checkout leaking');
  await expect(publishProject()).rejects.toThrow('because of a secret in key.js');
});

it.each(['main', 'experiment'])(
  'opens a directory with no branch state that was last synced to %s',
  async (synced) => {
    git('checkout -b experiment');
    await loop.test(project, { 'idea.txt': '' });
    await project.update(({ branch, otherBranches, refs, historyTips, ...record }) => record);
    writeFileSync(`${directory}/.git/groundwork-${project.key.id}`, '');
    git(`update-ref refs/groundwork/synced ${synced}`);
    git('checkout main');
    expect((await publishProject()).commit).toBe(git('rev-parse experiment~'));
  },
);

it('rejects a shallow branch, from which no directory could be rebuilt', async () => {
  await loop.test(project, { 'a.txt': '' });
  await publishProject();
  const other = await loop.create();
  runGitSync((await other.getStatus()).path, ['fetch', '--depth=1', `file://${remote}`, 'main:fetched']);
  await expect(loop.test(other)).rejects.toThrow('"fetched"');
});

describe('content that a push would omit', () => {
  it('rejects a Git LFS pointer until the file replaces it', async () => {
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 5\n`;
    writeFiles(directory, { '.gitattributes': '*.bin filter=lfs', 'a.bin': pointer });
    await expect(publishProject()).rejects.toThrow('a.bin is a Git LFS pointer');
    writeFiles(directory, { 'a.bin': 'bytes' });
    await publishProject();
    expect(runRemoteGit('show main:a.bin')).toBe('bytes');
  });

  it('rejects a submodule until it is removed', async () => {
    git(`update-index --add --cacheinfo 160000,${'1'.repeat(40)},vendor`);
    git('commit -m Submodule');
    await expect(publishProject()).rejects.toThrow('vendor is a submodule');
    git('rm --cached vendor');
    await publishProject();
    expect(runRemoteGit('ls-tree --name-only main')).not.toContain('vendor');
  });
});
