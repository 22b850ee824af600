import path from 'node:path';
import type { Environment } from '@groundwork/config';
import { CLIENT_NAMES, type ClientName, type Scope } from './client-names';
import type { ServerFile } from './server-file';

export interface HostEnvironment {
  readonly platform: NodeJS.Platform;
  readonly home: string;
  readonly env: Environment;
}

interface Client {
  readonly syntax: ServerFile['syntax'];
  readonly key: string;
  readonly defaultScope: Scope;
  readonly projectFile?: string;
  getUserFile(host: HostEnvironment): string | undefined;
  /** The key path of `project`'s section in the user-level file, if that file has per-project sections. */
  getProjectSection?(project: string): string[];
}

const CLIENTS: Record<ClientName, Client> = {
  'claude-code': {
    syntax: 'jsonc',
    key: 'mcpServers',
    defaultScope: 'user',
    projectFile: '.mcp.json',
    getUserFile: ({ env, home }) =>
      path.join(resolveDirectory(env.CLAUDE_CONFIG_DIR) ?? home, '.claude.json'),
    getProjectSection: (project) => ['projects', project],
  },
  'claude-desktop': {
    syntax: 'jsonc',
    key: 'mcpServers',
    defaultScope: 'user',
    // Under WSL it is a Windows program, whose file path depends on its installer.
    getUserFile: (host) =>
      host.env.WSL_DISTRO_NAME ? undefined : getAppSettingsPath(host, 'Claude/claude_desktop_config.json'),
  },
  vscode: {
    syntax: 'jsonc',
    key: 'servers',
    defaultScope: 'project',
    projectFile: '.vscode/mcp.json',
    getUserFile: (host) =>
      host.env.WSL_DISTRO_NAME
        ? path.join(host.home, '.vscode-server/data/User/mcp.json')
        : getAppSettingsPath(host, 'Code/User/mcp.json'),
  },
  cursor: {
    syntax: 'jsonc',
    key: 'mcpServers',
    defaultScope: 'project',
    projectFile: '.cursor/mcp.json',
    getUserFile: ({ home }) => path.join(home, '.cursor/mcp.json'),
  },
  codex: {
    syntax: 'toml',
    key: 'mcp_servers',
    // Codex ignores a project's file until the user has marked that project as trusted.
    defaultScope: 'user',
    projectFile: '.codex/config.toml',
    getUserFile: ({ env, home }) =>
      path.join(resolveDirectory(env.CODEX_HOME) ?? path.join(home, '.codex'), 'config.toml'),
  },
};

/** The recommended scope for configuring one project in `client`. */
export function getDefaultScope(client: ClientName): Scope {
  return CLIENTS[client].defaultScope;
}

/** The path is unset when the client has no file of that scope on this machine. */
export function locateServerFile(
  name: ClientName,
  scope: Scope,
  project: string,
  host: HostEnvironment,
): Omit<ServerFile, 'path'> & { readonly path: string | undefined } {
  const client = CLIENTS[name];
  const { syntax, key, projectFile } = client;
  return scope === 'project'
    ? { syntax, keys: [key], path: projectFile && path.join(project, projectFile), confinedTo: project }
    : { syntax, keys: [...(client.getProjectSection?.(project) ?? []), key], path: client.getUserFile(host) };
}

/** Every file in which a checkout may list servers, present or not. */
export function listProjectServerFiles(project: string): { client: ClientName; path: string }[] {
  return CLIENT_NAMES.flatMap((client) => {
    const { projectFile } = CLIENTS[client];
    return projectFile ? [{ client, path: path.join(project, projectFile) }] : [];
  });
}

/** The files that may hold Claude Code's permission rules for `project`, present or not. */
export function getClaudeSettingsFiles(
  project: string,
  { platform, home, env }: HostEnvironment,
): ServerFile[] {
  const userDirectory = resolveDirectory(env.CLAUDE_CONFIG_DIR) ?? path.join(home, '.claude');
  const managedDirectory =
    platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';
  return [
    { path: path.join(managedDirectory, 'managed-settings.json') },
    { path: path.join(userDirectory, 'settings.json') },
    { path: path.join(project, '.claude/settings.json'), confinedTo: project },
    { path: path.join(project, '.claude/settings.local.json'), confinedTo: project },
  ].map((file) => ({ ...file, syntax: 'jsonc', keys: [] }));
}

function getAppSettingsPath({ platform, home, env }: HostEnvironment, file: string): string {
  return platform === 'darwin'
    ? path.join(home, 'Library/Application Support', file)
    : path.join(resolveDirectory(env.XDG_CONFIG_HOME) ?? path.join(home, '.config'), file);
}

function resolveDirectory(variable: string | undefined): string | undefined {
  return variable ? path.resolve(variable) : undefined;
}
