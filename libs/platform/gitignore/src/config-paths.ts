import { existsSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import path from 'node:path';
import { readPlainFile } from '@groundwork/files';
import { isTrue } from './config-syntax';

const MAX_PASSWD_BYTES = 10_000_000;

/** The system's and the user's config files, in the order in which git reads them. */
export function listSharedConfigFiles(env: NodeJS.ProcessEnv): string[] {
  const system =
    env.GIT_CONFIG_SYSTEM ?? new Set(['/etc/gitconfig', path.join(findGitPrefix(env), 'etc/gitconfig')]);
  const user = env.GIT_CONFIG_GLOBAL ?? [getXdgFile('config', env), path.join(getHome(env), '.gitconfig')];
  return (isTrue(env.GIT_CONFIG_NOSYSTEM ?? '') ? [user] : [system, user]).flatMap((files) =>
    typeof files === 'string' ? [files] : [...files],
  );
}

export function getXdgFile(name: 'config' | 'ignore', env: NodeJS.ProcessEnv): string {
  const configured = env.XDG_CONFIG_HOME ?? '';
  return path.join(configured === '' ? path.join(getHome(env), '.config') : configured, 'git', name);
}

/** Expands `~`, `~user` and `%(prefix)` at the start of a config value. */
export function expandPath(value: string, env: NodeJS.ProcessEnv): string {
  return value.replace(/^~([^/]*)|^%\(prefix\)(?=\/)/, (match, user?: string) => {
    if (user === undefined) return findGitPrefix(env);
    return (user === '' ? getHome(env) : findUserHome(user))?.replace(/\/+$/, '') ?? match;
  });
}

/** `..` is left for the file system to resolve, because the directory before it may be a link. */
export function joinPath(directory: string, file: string): string {
  return path.isAbsolute(file) ? file : `${directory}/${file}`;
}

function getHome(env: NodeJS.ProcessEnv): string {
  return env.HOME ?? homedir();
}

/** A git outside /usr, such as Homebrew's, has its system config under its own prefix. */
function findGitPrefix({ PATH = '' }: NodeJS.ProcessEnv): string {
  const directory = PATH.split(path.delimiter).find(
    (entry) => path.isAbsolute(entry) && existsSync(path.join(entry, 'git')),
  );
  return path.dirname(directory ?? '/usr/bin');
}

function findUserHome(name: string): string | undefined {
  const accounts = readPlainFile('/etc/passwd', MAX_PASSWD_BYTES)?.toString().split('\n');
  const home = accounts?.find((account) => account.startsWith(`${name}:`))?.split(':')[5];
  try {
    // macOS and directory services do not list their users in that file.
    return home ?? (userInfo().username === name ? userInfo().homedir : undefined);
  } catch {
    return undefined;
  }
}
