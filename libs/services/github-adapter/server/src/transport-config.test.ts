import { loadServiceSettings } from '@groundwork/config';
import manifest from '@groundwork/github-adapter/contract';
import { createTempDirectory } from '@groundwork/testing';
import { Account } from './account';
import { getTransportConfig } from './transport-config';

async function launch(GITHUB_HOST, github = {}) {
  const GROUNDWORK_HOME = createTempDirectory({ 'config.yaml': JSON.stringify({ github }) });
  const settings = await loadServiceSettings(
    manifest,
    {},
    { GROUNDWORK_HOME, GITHUB_HOST, GITHUB_TOKEN: ' ghp_a\n' },
  );
  return getTransportConfig(new Account(settings), settings);
}

it.each([
  [undefined, 'https://api.githubcopilot.com/mcp/'],
  ['https://GitHub.com/', 'https://api.githubcopilot.com/mcp/'],
  ['example.ghe.com', 'https://copilot-api.example.ghe.com/mcp'],
])('finds the hosted server of %s', async (host, url) => {
  expect(await launch(host)).toEqual({ type: 'http', url, headers: { Authorization: 'Bearer ghp_a' } });
});

it("keeps an Enterprise Server's token from the hosted server, and off the command line", async () => {
  expect(await launch(undefined, { url: 'https://github.example.com/' })).toMatchObject({
    command: 'github-mcp-server',
    args: ['stdio'],
    env: { GITHUB_HOST: 'https://github.example.com', GITHUB_PERSONAL_ACCESS_TOKEN: 'ghp_a' },
  });
});

it.each([
  ['http://github.example.com', {}, 'https'],
  [undefined, { url: 'https://ada:secret@github.example.com' }, 'no credential'],
  [undefined, { url: 'github' }, 'github.url'],
  [undefined, { mcpUrl: 'https://mcp.example.com' }, 'needs url'],
])('rejects the host %s with %j', async (host, github, reason) => {
  await expect(launch(host, github)).rejects.toMatchObject({
    code: 'NOT_CONFIGURED',
    message: expect.stringContaining(reason),
  });
});
