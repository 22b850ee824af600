import { CliHarness, FakeGitHub } from '@groundwork/testing';

// Each case waits out the default github.timeoutSeconds: a shorter one would also cut off the requests that succeed.
it.concurrent.each([
  ['done', 1],
  ['undone', 2],
])('makes a write that timed out %s take effect once (attempts: %i)', async (silence, attemptCount) => {
  const github = await FakeGitHub.start();
  github.faults.push({ on: 'create_repository', silence });
  const groundwork = new CliHarness({}, { GITHUB_TOKEN: github.token }).configure({
    github: github.config,
  });
  const { stdout } = await groundwork.run(['github', 'create', 'poc']).finally(github.stop);
  expect(stdout).toContain('test-user/poc (private)');
  expect(github.count('create_repository')).toBe(attemptCount);
});
