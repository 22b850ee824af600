import { LOCAL_USER } from '@groundwork/calls';
import { GitRemote } from './git-remote';

const TOKEN = `ghp_${'a1'.repeat(18)}`;
const settings = { poc: { gitHosts: ['git.example'] } };
const remoteCaller = { id: 'token', local: false };

it.each([
  ['https://ada:hunter2@git.example/a.git', 'ada:hunter2'],
  ['https://ada%40example.com:hunter2%2F@x@git.example/a.git', 'ada@example.com:hunter2/@x'],
  [`https://${TOKEN}@git.example/a.git`, `${TOKEN}:`],
])("removes the credential from %s, and masks it in git's output", async (rawUrl, credential) => {
  const gitCalls = [];
  const repository = {
    tryRun: async (args, { remote }) => {
      gitCalls.push({ args, remote });
      return { exitCode: 1, stdout: Buffer.alloc(0), stderr: `remote: ${credential} is unknown` };
    },
  };
  const error = await new GitRemote(rawUrl, remoteCaller, settings)
    .push(repository, 'abc', 'main')
    .catch((cause) => cause);
  expect(gitCalls[0].remote).toMatchObject({
    url: 'https://git.example/a.git',
    authorization: `Basic ${btoa(credential)}`,
    asUser: false,
  });
  expect(JSON.stringify([gitCalls[0].args, error.toPayload()])).not.toMatch(/hunter2|ghp_/);
});

it.each([
  'https://git.example/a.git?private_token=hunter2',
  'https://ada:hunter2/x@git.example/a.git',
  'https://ada:1/hunter2@git.example/a.git',
  'ssh://ada:hunter2@git.example/a.git',
  'ada:hunter2@git.example:a.git',
  `https://git.example/${TOKEN}/a.git`,
  'ext::hunter2',
])('rejects %s without repeating it', (rawUrl) => {
  expect(() => new GitRemote(rawUrl, LOCAL_USER, settings)).toThrow(
    expect.objectContaining({ code: 'VALIDATION_ERROR', message: expect.not.stringMatching(/hunter2|ghp_/) }),
  );
});

it.each([
  './a.git',
  '~/a.git',
  'a',
  'file:///a.git',
  'https://git.example@other.example/a',
  'git@other.example:a',
])('rejects %s for a remote caller', (rawUrl) => {
  expect(() => new GitRemote(rawUrl, remoteCaller, settings)).toThrow(
    expect.objectContaining({ code: 'FORBIDDEN' }),
  );
});
