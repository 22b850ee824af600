import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, realpath, rename, stat, utimes, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { GroundworkError } from '@groundwork/contracts';
import { ensureStateDirectory, removeDirectory, withTempDirectory } from '@groundwork/files';
import { createProcessEnv, NETWORK_VARIABLES, type ProcessResult, runProcess } from '@groundwork/processes';
import { maskSecrets } from '@groundwork/secrets';
import type { Settings } from '../settings';
import type { PrepareOptions } from './runtime';

const INSTALL_TTL_MS = 30 * 24 * 60 * 60 * 1000;
const GUARD_CONFIRMATION = 'The guard is in place.';

export interface Install {
  readonly command: string;
  readonly args: readonly string[];
  /**
   * The only files that the package manager reads, by file name. Groundwork generates them from names,
   * versions and hashes.
   */
  readonly manifests: Readonly<Record<string, string>>;
  /** Matches the user's environment variables that select the registry and authenticate to it. */
  readonly envPattern: RegExp;
  readonly env?: Readonly<Record<string, string>>;
  /** The runtime version, which determines the compatible binaries. */
  readonly version: string;
  /** Matches the output for an unreachable registry. Group 1 is the error type. */
  readonly unreachablePattern: RegExp;
  /**
   * An offline run in which the guard must print GUARD_CONFIRMATION. Otherwise the error includes
   * `suggestion`.
   */
  readonly trial: Pick<Install, 'args' | 'manifests'> & { readonly suggestion: string };
}

/**
 * Returns a directory with the installed dependencies. Projects with identical dependencies share it
 * read-only.
 */
export async function ensureInstalled(
  install: Install,
  settings: Settings,
  options: PrepareOptions,
): Promise<string> {
  const { command, manifests, version } = install;
  const installsDirectory = await realpath(ensureStateDirectory(settings, 'installs'));
  const hash = createHash('sha256').update(JSON.stringify([command, version, manifests]));
  const directory = path.join(installsDirectory, hash.digest('hex').slice(0, 32));
  if (existsSync(directory)) return utimes(directory, new Date(), new Date()).then(() => directory);

  options.onInstall?.();
  await verifyGuard(install, settings, options.signal);
  await removeUnused(installsDirectory);
  const cwd = await mkdtemp(`${directory}-`);
  try {
    const { exitCode, stdout, stderr } = await runInstall(install, cwd, settings, options.signal);
    // pip explains a conflict on stdout.
    if (exitCode !== 0) throw createInstallError(install, stdout.toString() + stderr);
    await rename(cwd, directory).catch((error: unknown) => {
      // A concurrent call may have installed the same dependencies.
      if (!existsSync(directory)) throw error;
    });
    return directory;
  } finally {
    await removeDirectory(cwd);
  }
}

/**
 * Verifies that the guard is active. It hooks the package manager's internals, which a new release or a
 * wrapper may bypass.
 */
async function verifyGuard(install: Install, settings: Settings, signal: AbortSignal): Promise<void> {
  const { suggestion, ...trial } = install.trial;
  const { stderr } = await withTempDirectory((cwd) =>
    runInstall({ ...install, ...trial }, cwd, settings, signal),
  );
  if (stderr.includes(GUARD_CONFIRMATION)) return;
  throw new GroundworkError({
    code: 'NOT_CONFIGURED',
    message: `Nothing was installed, because ${install.command} could not be kept to your registry. A trial gave:\n${maskSecrets(stderr).trim().slice(-500)}`,
    suggestion,
  });
}

async function runInstall(
  install: Install,
  cwd: string,
  settings: Settings,
  signal: AbortSignal,
): Promise<ProcessResult> {
  const { command, args, manifests, envPattern: variables } = install;
  for (const [name, text] of Object.entries(manifests)) {
    await mkdir(path.dirname(path.join(cwd, name)), { recursive: true });
    await writeFile(path.join(cwd, name), text);
  }
  const env = {
    ...createProcessEnv(settings.variables, NETWORK_VARIABLES, /^(HOME|XDG_\w+|TMPDIR)$/, variables),
    ...install.env,
  };
  const result = await runProcess({ command, args, cwd, env, signal }).catch(() => {
    throw createNotInstalledError(command);
  });
  signal.throwIfAborted();
  return result;
}

async function removeUnused(installsDirectory: string): Promise<void> {
  for (const name of await readdir(installsDirectory)) {
    const directory = path.join(installsDirectory, name);
    const stats = await stat(directory).catch(() => undefined);
    if (stats && Date.now() - stats.mtimeMs > INSTALL_TTL_MS) await removeDirectory(directory);
  }
}

function createInstallError({ unreachablePattern: unreachable }: Install, output: string): GroundworkError {
  const networkError = unreachable.exec(output)?.[1];
  // No code change can fix a network error, so it must not become a failing iteration for the model.
  if (networkError !== undefined) {
    return new GroundworkError({
      code: 'UPSTREAM_FAILED',
      message: `The package registry could not be reached (${networkError}), so no test ran. Nothing has been written.`,
      suggestion:
        'Check the network, and the registry and proxy in your own npm or pip settings. Then try again.',
    });
  }
  return new GroundworkError({
    code: 'BUILD_FAILED',
    message: `The dependencies could not be installed:\n${maskSecrets(output).trim().slice(-2000)}`,
    suggestion: 'Check the names and versions of the dependencies.',
  });
}

export function createNotInstalledError(executable: string): GroundworkError {
  return new GroundworkError({
    code: 'NOT_CONFIGURED',
    message: `This project needs ${executable}, which could not be started.`,
    suggestion: `Install ${executable}, and put it on PATH.`,
  });
}

export function createNonRegistryError(dependency: string): GroundworkError {
  return new GroundworkError({
    code: 'FORBIDDEN',
    message: `The dependency ${JSON.stringify(maskSecrets(dependency).slice(0, 200))} is not a package of the registry.`,
    suggestion:
      'Give a name and a version range. URLs, git repositories, paths and aliases are not installed.',
  });
}
