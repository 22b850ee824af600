import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { Settings } from '@groundwork/config';
import { resolvePackagePath } from '@groundwork/files';

/** The real path of the CLI's executable, also in an app that was started from its own bundle. */
export function getScriptPath(): string {
  return realpathSync(resolvePackagePath('bin/groundwork.js'));
}

/**
 * Formats a shell command that runs this installation with the current project and config files, also from a
 * checkout.
 */
export function formatCommandLine(
  { project, home, configFile, mcpConfig }: Settings,
  ...words: string[]
): string {
  return [
    ...(isOnPath() ? ['groundwork'] : ['node', getScriptPath()]),
    ...words,
    ...(project === undefined || project === getInitialDirectory() ? [] : ['--project', project]),
    ...(configFile === path.join(home, 'config.yaml') ? [] : ['--config', configFile]),
    ...(mcpConfig === undefined ? [] : ['--mcp-config', mcpConfig]),
  ]
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(' ');
}

export function formatConnectHint(
  settings: Settings,
  [first, ...others]: readonly [string, ...string[]],
): string {
  return `${formatCommandLine(settings, 'connect', first)}\n  (in place of ${first}: ${others.join(', ')})`;
}

/** npm runs scripts in the package directory, and sets INIT_CWD to the original working directory. */
function getInitialDirectory(): string {
  return process.env.INIT_CWD ?? process.cwd();
}

function isOnPath(): boolean {
  // npm and npx add node_modules/.bin only while they run.
  const command = (process.env.PATH ?? '')
    .split(path.delimiter)
    .filter((directory) => !directory.includes('node_modules'))
    .map((directory) => path.join(directory, 'groundwork'))
    .find((file) => existsSync(file));
  return command !== undefined && realpathSync(command) === getScriptPath();
}
