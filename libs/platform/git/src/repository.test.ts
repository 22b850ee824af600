import { execFileSync } from 'node:child_process';
import { appendFileSync, chmodSync, existsSync } from 'node:fs';
import { createTempDirectory, serveOnLoopback, writeFiles } from '@groundwork/testing';
import { diffFiles, Git, parseRemote, Repository } from '.';

const createFile = (content, kind = 'plain') => ({ kind, content: Buffer.from(content) });
const FILES = new Map([
  ['.gitattributes', createFile('* text eol=crlf filter=spy\n')],
  ['a "b"\\c\n語.txt', createFile('one\r\ntwo\n')],
  ['bin/run', createFile('#!/bin/sh\n', 'executable')],
  ['empty', createFile('')],
  ['link', createFile('bin/run', 'link')],
  ['logo.png', createFile([0x89, 0x50, 0, 10, 10, 255])],
]);
const createRepository = (env = process.env) => new Repository(new Git(env), createTempDirectory()).init();
const commitFiles = (repository, files, parents = [], before = new Map()) =>
  repository.commit({ message: 'Test', parents, changes: diffFiles(before, files) });

it('round-trips a history through a bundle, byte for byte', async () => {
  const [source, target] = await Promise.all([createRepository(), createRepository()]);
  const first = await commitFiles(source, FILES);
  const updatedFiles = new Map([['empty/now-a-folder', createFile('x')]]);
  const second = await commitFiles(source, updatedFiles, [first], FILES);

  expect(await target.resolveCommits(second, 'HEAD')).toEqual([undefined, undefined]);
  expect(await target.unbundle(await source.bundle(second))).toBe(second);
  expect(await target.readFiles(first)).toEqual(FILES);
  expect(await target.readFiles(second)).toEqual(updatedFiles);
  await expect(target.unbundle(Buffer.from('nonsense'))).rejects.toMatchObject({ code: 'VALIDATION_ERROR' });
});

it('runs no hook, filter or fsmonitor from the user or repository config', async () => {
  const home = createTempDirectory();
  const spy = `${home}/hooks/reference-transaction`;
  const config = `[core]\nhooksPath=${home}/hooks\nfsmonitor=${spy}\n[filter "spy"]\nclean=${spy}\nsmudge=${spy}\n`;
  writeFiles(home, { '.gitconfig': config, 'hooks/reference-transaction': `#!/bin/sh\ntouch ${home}/ran\n` });
  chmodSync(spy, 0o755);
  const repository = await createRepository({ ...process.env, HOME: home });
  appendFileSync(`${repository.directory}/.git/config`, config);
  writeFiles(repository.directory, { '.gitignore': 'b', a: '', b: '', c: '' });

  const id = await commitFiles(repository, FILES);
  await repository.bundle(id);
  await repository.readFiles(id);
  expect(await repository.listUnignoredPaths(repository.directory, ['c'])).toEqual(['.gitignore', 'a']);
  expect(existsSync(`${home}/ran`)).toBe(false);

  execFileSync('git', ['update-ref', 'HEAD', id], { cwd: repository.directory });
  expect(existsSync(`${home}/ran`)).toBe(true);
});

it('fetches the tip of a remote, and disables transports when no remote is given', async () => {
  const [source, target] = await Promise.all([createRepository(), createRepository()]);
  await source.run(['update-ref', 'HEAD', await commitFiles(source, FILES)]);
  const remote = parseRemote(`file://${source.directory}`);
  expect(await target.readFiles(await target.fetchTip(remote, 'HEAD'))).toEqual(FILES);
  await expect(target.run(['fetch', remote.url])).rejects.toThrow(/not allowed/);
  await expect(target.fetchTip(remote, 'absent')).rejects.toMatchObject({ code: 'UPSTREAM_FAILED' });
});

it('sends the credential as a header, and stops on abort', async () => {
  const controller = new AbortController();
  const server = await serveOnLoopback((request) =>
    controller.abort(new Error(request.headers.authorization)),
  );
  const remote = { ...parseRemote(`${server.url}/a.git`), authorization: 'Basic eA==' };
  const repository = await createRepository({ PATH: process.env.PATH });
  await expect(repository.fetchTip(remote, 'HEAD', controller.signal)).rejects.toThrow('Basic eA==');
  server.stop();
});

it('throws NOT_CONFIGURED when git is missing', async () => {
  await expect(createRepository({ PATH: createTempDirectory() })).rejects.toMatchObject({
    code: 'NOT_CONFIGURED',
  });
});

it.each([
  ['https://Git.Example:8443/a/b.git', 'https', 'git.example:8443'],
  ['git@git.example:a/b.git', 'ssh', 'git.example'],
])('parses %s', (url, protocol, host) => expect(parseRemote(url)).toMatchObject({ protocol, host }));

it.each([
  'ext::sh',
  '--upload-pack=x',
  'ssh://-oProxyCommand=x/a',
  'https://u:p@a.example/b',
  'https://a.example\\@b.example/',
])('rejects %s', (url) => expect(() => parseRemote(url)).toThrow(/git URL/));
