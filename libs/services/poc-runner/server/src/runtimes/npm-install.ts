import { resolvePackagePath } from '@groundwork/files';
import type { Settings } from '../settings';
import { ensureInstalled } from './installs';
import type { NodeLockfile } from './lockfiles';
import type { NpmManifests } from './npm-manifests';
import type { PrepareOptions } from './runtime';

const INSTALL_ARGS = [
  ...['install', '--prefix=.', '--global=false', '--include=optional', '--ignore-scripts'],
  ...['--no-package-lock', '--no-audit', '--no-fund', '--no-update-notifier', '--loglevel=error'],
  // Blocks transitive git and URL dependencies, since preparing a git dependency runs its scripts. Early npm
  // 11 has only `--git`.
  ...['--allow-git=none', '--allow-remote=none', '--git=false'],
];

const UNREACHABLE_PATTERN =
  /^npm \S+ code (ECONN\w+|ENOTFOUND|EAI_AGAIN|E\w+UNREACH|E\w*TIMED?_?OUT|E5\d\d|\w*CERT\w*|UNABLE_TO_VERIFY\w+)$/m;

/**
 * The install subdirectory for the workspace at `index`. It contains the manifest and the packages that were
 * not hoisted.
 */
export function getWorkspaceDirectory(index: number): string {
  return `workspaces/${index}`;
}

/** Returns the directory that holds `node_modules`. runners/npm-registry-only.cjs reads `locked` and `integrities`. */
export function installNpmPackages(
  { root, workspaces }: NpmManifests,
  lockfile: NodeLockfile | undefined,
  settings: Settings,
  options: PrepareOptions,
): Promise<string> {
  const manifests: Record<string, string> = {
    'package.json': JSON.stringify({
      private: true,
      ...root,
      workspaces: workspaces.map((_workspace, index) => getWorkspaceDirectory(index)),
      locked: Object.fromEntries(lockfile?.versions ?? []),
      integrities: lockfile?.integrities ?? {},
    }),
  };
  for (const [index, manifest] of workspaces.entries())
    manifests[`${getWorkspaceDirectory(index)}/package.json`] = JSON.stringify(manifest);
  return ensureInstalled(
    {
      command: 'npm',
      args: INSTALL_ARGS,
      manifests,
      envPattern: /^(NPM_\w+|NODE_AUTH_TOKEN)$/i,
      env: {
        NODE_OPTIONS: `--require ${JSON.stringify(resolvePackagePath('runners', 'npm-registry-only.cjs'))}`,
      },
      version: process.versions.modules,
      unreachablePattern: UNREACHABLE_PATTERN,
      trial: {
        args: [...INSTALL_ARGS, '--offline', '--dry-run'],
        manifests: {
          'package.json': JSON.stringify({ isTrial: true, dependencies: { trial: '0.0.0-trial' } }),
        },
        suggestion: 'Put npm 11 or 12 itself first on PATH, and no wrapper that drops NODE_OPTIONS.',
      },
    },
    settings,
    options,
  );
}
