import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import path from 'node:path';
import { createTempDirectory, writeFiles } from '@groundwork/testing';
import { IgnoreFilter } from './ignore-filter';

const FILES = ['a.txt', 'b.txt', 'c.txt'];
const originalEnv = process.env;
let home;
let root;

beforeEach(() => {
  home = createTempDirectory({
    'a.ignore': 'a.txt',
    'b.ignore': 'b.txt',
    'a.inc': '[core]\nexcludesFile = ~/a.ignore',
    'b.inc': '[core]\nexcludesFile = ~/b.ignore',
  });
  process.env = { PATH: originalEnv.PATH, HOME: home, GIT_CONFIG_SYSTEM: `${home}/system` };
  root = `${home}/work/App`;
  createFiles(root);
  runGit(root, 'init', '--template=', '--initial-branch=team/topic');
  runGit(root, 'remote', 'add', 'origin', 'https://git.example.com/team/app.git');
});
afterEach(() => (process.env = originalEnv));

const createFiles = (directory) => writeFiles(directory, Object.fromEntries(FILES.map((name) => [name, ''])));
const runGit = (cwd, ...args) =>
  execFileSync('git', args, { cwd, env: { ...process.env, PWD: cwd }, encoding: 'utf8', stdio: 'pipe' });

function listIgnored(directory = root) {
  const filter = new IgnoreFilter([directory]);
  return FILES.filter((name) => filter.ignores(path.join(directory, name), false));
}

function expectIgnored(expected, directory = root, gitCwd = directory) {
  const output = runGit(gitCwd, 'ls-files', '--others', '--ignored', '--exclude-standard');
  expect({ git: output.split('\n').filter(Boolean), filter: listIgnored(directory) }).toEqual({
    git: expected,
    filter: expected,
  });
}

function addWorktree() {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  runGit(root, ...identity, 'commit', '--allow-empty', '--message=Start');
  runGit(root, 'worktree', 'add', '-b', 'linked', `${home}/linked`);
  createFiles(`${home}/linked`);
  return `${home}/linked`;
}

it.each([
  ['[include]\npath = a.inc', ['a.txt']],
  ['[include]\npath = ~/a.inc\npath = missing\npath = b.inc', ['b.txt']],
  ['[include]\npath = a.inc\n[core]\nexcludesFile = ~/b.ignore', ['b.txt']],
  ['[core]\nexcludesFile = ~/b.ignore\n[include]\npath = a.inc', ['a.txt']],
  ['\ufeff[CORE] ExcludesFILE=~/a.ignore ; comment\r\n', ['a.txt']],
  ['[core]\n\texcludesFile = "~/a".ig\\\nnore # comment', ['a.txt']],
  ['[core]\nexcludesFile = ~/a.ignore\n[other]\nexcludesFile = ~/b.ignore', ['a.txt']],
  ['[core "sub"]\nexcludesFile = ~/a.ignore\n[core.sub]\nexcludesFile = ~/b.ignore', []],
  ['[alias]\nx = "one \\\n[core] excludesFile = ~/a.ignore"\n# [core] excludesFile = ~/b.ignore', []],
  ['[core]\nexcludesFile = ~/a.ignore\nexcludesFile =', []],
  ['[core]\nexcludesFile = ../../a.ignore', ['a.txt']],
])('reads the user config %j as git does', (config, expected) => {
  writeFiles(home, { '.gitconfig': config });
  expectIgnored(expected);
});

it.each([
  ['gitdir:~/work/', true],
  ['gitdir:~/work', false],
  ['gitdir:~/work/App/.git', true],
  ['gitdir:~/work/App/.git/', false],
  ['gitdir:./work/', true],
  ['gitdir:work/', true],
  ['gitdir:ork/', false],
  ['gitdir:~/w*/[A-C]pp/', true],
  ['gitdir:~/*/.git', false],
  ['gitdir:~/work/../work/', false],
  ['gitdir:~/work/app/', false],
  ['gitdir/i:~/WORK/app/', true],
  ['onbranch:team/topic', true],
  ['onbranch:team/', true],
  ['onbranch:*', false],
  ['onbranch:topic', false],
  ['hasconfig:remote.*.url:https://git.example.com/**', true],
  ['hasconfig:remote.*.url:https://git.example.com/*', false],
  ['hasconfig:remote.*.url:**/team/*.git', true],
  ['unknown:**', false],
])('evaluates includeIf %j as %s, as git does', (condition, isMet) => {
  writeFiles(home, { '.gitconfig': `[includeIf "${condition}"]\npath = a.inc` });
  expectIgnored(isMet ? ['a.txt'] : []);
});

it('resolves a nested include from the file that holds it, and keeps quoted characters', () => {
  writeFiles(home, {
    '.gitconfig': '[include]\npath = deep/first',
    'deep/first': '[include]\npath = second',
    'deep/second': '[core]\nexcludesFile = "~/my #1; list"',
    'my #1; list': 'c.txt',
  });
  expectIgnored(['c.txt']);
});

it('expands ~user', () => {
  const { username, homedir } = userInfo();
  runGit(root, 'config', 'core.excludesFile', `~${username}/${path.relative(homedir, home)}/a.ignore`);
  expectIgnored(existsSync(homedir) ? ['a.txt'] : []);
});

it('matches a gitdir pattern that passes through a link', () => {
  symlinkSync(`${home}/work`, `${home}/link`);
  writeFiles(home, { '.gitconfig': '[includeIf "gitdir:~/link/"]\npath = a.inc' });
  expectIgnored(['a.txt'], root, `${home}/link/App`);
});

it('lets each scope override the one before it', () => {
  const configure = (name) => `[include]\npath = ~/${name}.inc`;
  writeFiles(home, { '.config/git/ignore': 'c.txt' });
  expectIgnored(['c.txt']);
  writeFiles(home, { system: configure('a') });
  expectIgnored(['a.txt']);
  process.env.GIT_CONFIG_NOSYSTEM = '1';
  expectIgnored(['c.txt']);
  writeFiles(home, { '.config/git/config': configure('b'), 'xdg/git/config': configure('a') });
  expectIgnored(['b.txt']);
  process.env.XDG_CONFIG_HOME = `${home}/xdg`;
  expectIgnored(['a.txt']);
  writeFiles(home, { '.gitconfig': configure('b') });
  expectIgnored(['b.txt']);
  process.env.GIT_CONFIG_GLOBAL = '/dev/null';
  expectIgnored([]);
  process.env.GIT_CONFIG_GLOBAL = `${home}/a.inc`;
  expectIgnored(['a.txt']);
  runGit(root, 'config', 'include.path', '../../../b.inc');
  expectIgnored(['b.txt']);
  writeFiles(root, { '.git/config.worktree': configure('a') });
  expectIgnored(['b.txt']);
  runGit(root, 'config', 'extensions.worktreeConfig', 'true');
  expectIgnored(['a.txt']);
  Object.assign(process.env, {
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'Include.Path',
    GIT_CONFIG_VALUE_0: '~/b.inc',
  });
  expectIgnored(['b.txt']);
  process.env.GIT_CONFIG_PARAMETERS = `'core.excludesFile'='~/a.ignore'`;
  expectIgnored(['a.txt']);
  process.env.GIT_CONFIG_PARAMETERS += ` 'core.excludesFile='`;
  expectIgnored([]);
});

it('reads the system config under the prefix of the git on PATH', () => {
  writeFiles(home, { 'prefix/bin/git': '', 'prefix/etc/gitconfig': '[include]\npath = ~/a.inc' });
  process.env = { HOME: home, PATH: `${home}/prefix/bin` };
  expect(listIgnored()).toEqual(['a.txt']);
});

it("uses a linked worktree's own branch, git directory and config", () => {
  const linked = addWorktree();
  writeFiles(home, { '.gitconfig': '[includeIf "onbranch:linked"]\npath = a.inc' });
  expectIgnored([]);
  expectIgnored(['a.txt'], linked);
  writeFiles(home, { '.gitconfig': '[includeIf "gitdir:~/work/"]\npath = b.inc' });
  expectIgnored(['b.txt'], linked);
  runGit(root, 'config', 'extensions.worktreeConfig', 'true');
  runGit(linked, 'config', '--worktree', 'core.excludesFile', '~/a.ignore');
  expectIgnored(['b.txt']);
  expectIgnored(['a.txt'], linked);
});

it('reads the branch from the newest reftable that has HEAD', () => {
  const createTable = (branch) =>
    `REFT\0\x23HEAD\0${String.fromCharCode(11 + branch.length)}refs/heads/${branch}\0more`;
  writeFiles(home, { '.gitconfig': '[includeIf "onbranch:new"]\npath = a.inc' });
  writeFiles(`${root}/.git/reftable`, {
    'tables.list': '1.ref\n2.ref\n3.ref\n',
    '1.ref': createTable('old'),
    '2.ref': createTable('new'),
    '3.ref': 'REFT',
  });
  expect(listIgnored()).toEqual(['a.txt']);
  // A detached HEAD holds an object id.
  writeFileSync(`${root}/.git/reftable/3.ref`, `REFT\0\x21HEAD\0${'\xff'.repeat(20)}`, 'latin1');
  expect(listIgnored()).toEqual([]);
});

it.each([
  ['an included file', () => writeFiles(home, { 'a.inc': '' })],
  ['the excludes file', () => writeFiles(home, { 'a.ignore': '' })],
  ['the branch', () => runGit(root, 'symbolic-ref', 'HEAD', 'refs/heads/other')],
])('detects a change of %s', (_, change) => {
  writeFiles(home, { '.gitconfig': '[includeIf "onbranch:team/"]\npath = a.inc' });
  const filter = new IgnoreFilter([root]);
  expect([filter.ignores(`${root}/a.txt`, false), filter.hasChanged()]).toEqual([true, false]);
  change();
  expect(filter.hasChanged()).toBe(true);
  expectIgnored([]);
});

it.each([
  ['UTF-16LE', Buffer.from('\ufeffa.txt\r\n*.txt\r\n', 'utf16le'), []],
  ['UTF-16BE', Buffer.from('\ufeffa.txt\r\n*.txt\r\n', 'utf16le').swap16(), []],
  [
    'UTF-16, then UTF-8',
    Buffer.concat([Buffer.from('*.log\n', 'utf16le'), Buffer.from('\n!c.txt')]),
    ['a.txt', 'b.txt'],
  ],
])('reads an ignore file in %s as git does', (_, bytes, expected) => {
  writeFileSync(`${root}/.git/rules`, bytes);
  runGit(root, 'config', 'core.excludesFile', '.git/rules');
  expectIgnored(expected);
});

it('reads an ignore file of several megabytes', () => {
  writeFiles(root, { '.gitignore': `${'# comment\n'.repeat(200_000)}a.txt` });
  expectIgnored(['a.txt']);
});

it('keeps the outer rules in a directory whose .git is not a repository', () => {
  writeFiles(root, { '.gitignore': '*.log', 'sub/a.log': '' });
  mkdirSync(`${root}/sub/.git`);
  expect(runGit(root, 'ls-files', '--others', '--ignored', '--exclude-standard')).toBe('sub/a.log\n');
  expect(new IgnoreFilter([root]).ignores(`${root}/sub/a.log`, false)).toBe(true);
});

it('runs no program, opens no pipe and ends on circular includes in the config of a checkout', () => {
  execFileSync('mkfifo', [`${root}/.git/pipe`]);
  const includes = `[include]\npath = pipe\n${'path = ./config\n'.repeat(50)}`;
  writeFiles(root, {
    '.git/config': `${includes}invalid [\n[core]\nfsmonitor = touch ${home}/marker\nexcludesFile = ~/a.ignore`,
  });
  expect(listIgnored()).toEqual(['a.txt']);
  expect(existsSync(`${home}/marker`)).toBe(false);
});
