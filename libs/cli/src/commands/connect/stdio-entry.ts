import path from 'node:path';
import { getScriptPath } from '@groundwork/commands';
import type { Environment } from '@groundwork/config';
import type { ClientName } from '@groundwork/upstreams/config';
import type { Invocation } from '../../invocation';
import { loadServiceCli } from '../../load-service-cli';

export type StdioEntry = Readonly<{
  type?: 'stdio';
  command: string;
  args: string[];
  env?: Record<string, string>;
}>;

/** The variables that `connect` manages in an entry, by name. An undefined value means that the entry omits it. */
export type ForwardedVariables = Readonly<Record<string, string | undefined>>;

/** Every path is absolute: a client starts its servers in any directory, and often without the shell's PATH. */
export function createStdioEntry(
  client: ClientName,
  project: string,
  forwarded: ForwardedVariables,
  env: Environment,
): StdioEntry {
  const command = process.execPath;
  const args = [getScriptPath(), 'serve', '--stdio', '--project', project];
  const variables = Object.entries(forwarded).filter((entry): entry is [string, string] => Boolean(entry[1]));
  if (client === 'claude-desktop' && env.WSL_DISTRO_NAME) {
    // Claude Desktop runs on Windows, whose environment variables are not passed into WSL.
    const assignments = variables.map((variable) => variable.join('='));
    const wsl = ['--distribution', env.WSL_DISTRO_NAME, '--exec', '/usr/bin/env'];
    return { command: 'wsl.exe', args: [...wsl, ...assignments, command, ...args] };
  }
  return {
    ...((client === 'claude-code' || client === 'vscode') && { type: 'stdio' }),
    command,
    args,
    ...(variables.length > 0 && { env: Object.fromEntries(variables) }),
  };
}

export function hasCredentials(url: string | undefined): boolean {
  return url?.includes('@') ?? false;
}

/** A client passes few variables to its servers, so the entry sets those that affect this command's settings. */
export async function getForwardedVariables({ registry, settings }: Invocation): Promise<ForwardedVariables> {
  const { home, configFile, mcpConfig, variables: env } = settings;
  const clis = await Promise.all(registry.usage.services.map((service) => loadServiceCli(registry, service)));
  return {
    GROUNDWORK_HOME: (env.GROUNDWORK_HOME ?? env.XDG_DATA_HOME) && home,
    GROUNDWORK_CONFIG: configFile === path.join(home, 'config.yaml') ? undefined : configFile,
    GROUNDWORK_MCP_CONFIG: mcpConfig,
    ...Object.fromEntries(clis.flatMap((cli) => Object.entries(cli.getForwardedVariables?.(settings) ?? {}))),
    NATS_URL: hasCredentials(env.NATS_URL) ? undefined : env.NATS_URL?.trim(),
  };
}
