import path from 'node:path';
import type { Files } from '@groundwork/git';
import { decodeFile } from '../files/manifest';
import type { Settings } from '../settings';
import {
  formatInstallWarning,
  hasInstallScript,
  listInstalledPackages,
  listModuleNames,
} from './install-warnings';
import { readNodeLockfile } from './lockfiles';
import { readPackage } from './node-package';
import { getWorkspaceDirectory, installNpmPackages } from './npm-install';
import { createNpmManifests, type NpmManifests } from './npm-manifests';
import type { PrepareOptions, Toolchain } from './runtime';
import { listWorkspaces } from './workspaces';

export interface NodeModules extends Pick<Toolchain, 'links' | 'warning'> {
  /** The parent of `node_modules`. Undefined if nothing had to be installed. */
  readonly installDirectory: string | undefined;
  /** The direct dependencies of the root and of its workspaces. */
  readonly dependencyNames: readonly string[];
}

/** Installs a project's dependencies unless they are cached, and lists the links that make them and its workspaces resolve. */
export async function prepareNodeModules(
  files: Files,
  settings: Settings,
  options: PrepareOptions,
): Promise<NodeModules> {
  const workspaces = listWorkspaces(files);
  const manifests = createNpmManifests(files, workspaces);
  const dependencyNames = listDependencyNames(manifests);
  const lockfile = dependencyNames.length > 0 ? readNodeLockfile(files) : undefined;
  const installDirectory = isInstallNeeded(files, dependencyNames)
    ? await installNpmPackages(manifests, lockfile, settings, options)
    : undefined;

  const workspaceNames = workspaces.map(({ name }) => name);
  const modulesDirectories =
    installDirectory === undefined
      ? []
      : [
          { link: 'node_modules', target: path.join(installDirectory, 'node_modules') },
          ...workspaces.map(({ directory }, index) => ({
            link: `${directory}/node_modules`,
            target: path.join(installDirectory, getWorkspaceDirectory(index), 'node_modules'),
          })),
        ];
  const links: Record<string, string> = {};
  // Link each package separately, because tools such as Vite write their own files to node_modules.
  for (const { link, target } of modulesDirectories)
    for (const name of listModuleNames(target)) links[`${link}/${name}`] = path.join(target, name);
  for (const { name, directory } of workspaces)
    links[`node_modules/${name}`] = path.posix.relative(
      path.posix.dirname(`/node_modules/${name}`),
      `/${directory}`,
    );

  const packages = modulesDirectories.flatMap(({ target }) => listInstalledPackages(target, workspaceNames));
  const formatId = ({ name, version }: { name: string; version: string }): string => `${name}@${version}`;
  const warning = formatInstallWarning({
    skippedScripts: [
      ...packages.filter((installed) => installed.hasInstallScript).map(formatId),
      ...[{ directory: '.', manifest: readPackage(files) }, ...workspaces]
        .filter(({ manifest }) => hasInstallScript(manifest.scripts))
        .map(({ directory }) => `${directory}/package.json`),
    ],
    unlockedPackages: packages
      .filter(({ name, version }) => lockfile && !lockfile.versions.get(name)?.includes(version))
      .map(formatId),
    omittedOverrides: manifests.omittedOverrides,
  });
  return { installDirectory, dependencyNames, links, warning };
}

function listDependencyNames({ root, workspaces }: NpmManifests): string[] {
  return [root, ...workspaces].flatMap(({ dependencies, optionalDependencies }) =>
    Object.keys({ ...dependencies, ...optionalDependencies }),
  );
}

/** Node strips types itself, so the compiler and type declarations are installed only if more than a `typecheck` script uses them. */
function isInstallNeeded(files: Files, dependencyNames: readonly string[]): boolean {
  if (dependencyNames.some((name) => name !== 'typescript' && !name.startsWith('@types/'))) return true;
  if (dependencyNames.length === 0) return false;
  const usage = /\btsc\b|typecheck|["'`/]typescript["'`/]|@types\//;
  return files.entries().some(([name, file]) => {
    if (path.posix.basename(name) !== 'package.json')
      return /\.[cm]?[jt]sx?$/.test(name) && usage.test(decodeFile(file));
    const { typecheck, ...scripts } = readPackage(files, path.posix.dirname(name)).scripts;
    return Object.values(scripts).some((script) => usage.test(script));
  });
}
