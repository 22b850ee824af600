import { ensureStateDirectory } from '@groundwork/files';
import type { ServerDefinition } from '@groundwork/upstreams/core';
import type { Account } from './account';
import type { Settings } from './settings';

/** GitHub hosts no MCP server for Enterprise Server, so the user's installation is started instead. */
export function getTransportConfig(
  { origin, token }: Account,
  settings: Settings,
): ServerDefinition['transport'] {
  const { github } = settings;
  const url = github.command ? undefined : (github.mcpUrl ?? getHostedServerUrl(new URL(origin).host));
  if (url !== undefined) return { type: 'http', url, headers: { Authorization: `Bearer ${token}` } };
  const [command = 'github-mcp-server', ...args] = github.command ?? [];
  return {
    type: 'stdio',
    command,
    args: github.command ? args : ['stdio'],
    env: { GITHUB_HOST: origin, GITHUB_PERSONAL_ACCESS_TOKEN: token },
    // The working directory is a checkout, which must not supply the program.
    cwd: ensureStateDirectory(settings),
  };
}

function getHostedServerUrl(host: string): string | undefined {
  if (host === 'github.com') return 'https://api.githubcopilot.com/mcp/';
  return host.endsWith('.ghe.com') ? `https://copilot-api.${host}/mcp` : undefined;
}
