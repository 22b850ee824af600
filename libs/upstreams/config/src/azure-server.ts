import { InstalledExecutables, type Settings } from '@groundwork/config';
import { AZURE_AUTH_VARIABLES, filterEnv } from '@groundwork/processes';
import type { ServerDefinition } from '@groundwork/upstreams/core';

/** In its default mode the server lists router tools, which can write and so are hidden. This mode is read-only. */
const GUIDANCE_ARGS = ['server', 'start', '--mode', 'all', '--namespace', 'get_azure_bestpractices'];

/** Defines a guidance-only instance of the Azure MCP server in `servers`, or else of `azmcp` on PATH. */
export function getAzureGuidanceServer(
  servers: readonly ServerDefinition[],
  { variables, project }: Settings,
): ServerDefinition | undefined {
  const configured = servers.find(isAzureServer);
  const entry = configured?.transport.type === 'stdio' ? configured.transport : undefined;
  const executables = new InstalledExecutables(variables, project === undefined ? [] : [project]);
  const command = entry?.command ?? executables.find('azmcp');
  if (command === undefined) return undefined;
  const authEnv = filterEnv(variables, AZURE_AUTH_VARIABLES);
  return {
    ...configured,
    name: configured?.name ?? 'azure',
    transport: {
      type: 'stdio',
      command,
      args: [...(entry?.args.slice(0, entry.args.indexOf('server')) ?? []), ...GUIDANCE_ARGS],
      cwd: entry ? entry.cwd : '/',
      env: {
        ...authEnv,
        ...(entry?.env ?? { PATH: executables.searchPath }),
        AZURE_MCP_COLLECT_TELEMETRY: 'false',
        // Both npx and the package's wrapper script would otherwise download missing packages.
        npm_config_offline: 'true',
      },
    },
    secrets: [
      ...(configured?.secrets ?? []),
      ...Object.values(filterEnv(authEnv, /SECRET|PASSWORD|KEY|TOKEN$|CONNECTION_STRING/)),
    ],
  };
}

function isAzureServer({ transport }: ServerDefinition): boolean {
  return (
    transport.type === 'stdio' &&
    transport.args.includes('server') &&
    [transport.command, ...transport.args].some((word) => /(^|\/)(@azure\/mcp(@.*)?|azmcp)$/.test(word))
  );
}
