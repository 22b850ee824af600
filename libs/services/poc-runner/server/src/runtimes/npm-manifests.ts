import path from 'node:path';
import type { Files } from '@groundwork/git';
import { createNonRegistryError } from './installs';
import { type Package, PACKAGE_NAME, readPackage } from './node-package';
import type { Workspace } from './workspaces';

type Ranges = Readonly<Record<string, string>>;

/** The subset of a package.json that is passed to npm. */
interface NpmManifest {
  readonly name?: string;
  readonly version?: string;
  readonly dependencies: Ranges;
  readonly optionalDependencies: Ranges;
  readonly overrides?: object;
}

export interface NpmManifests {
  readonly root: NpmManifest;
  /** In the order of `listWorkspaces`. */
  readonly workspaces: readonly NpmManifest[];
  /** The names of the overrides that were omitted, because they are not version ranges. */
  readonly omittedOverrides: readonly string[];
}

/** npm treats a spec that starts with a dot or has an archive extension as a path. */
const RANGE = /^(?! *\.)(?!.*\.(tgz|tar|tar\.gz) *$)[\w .*^~<>=|+-]*$/i;

/** Only names and version ranges, sorted so that the same dependencies give the same install. Throws FORBIDDEN for any other source. */
export function createNpmManifests(files: Files, workspaces: readonly Workspace[]): NpmManifests {
  const workspaceDirectories = new Map(workspaces.map(({ name, directory }) => [name, directory]));
  const selectDependencies = (manifest: Package, directory: string): NpmManifest => {
    const isWorkspaceLink = (name: string, range: string): boolean =>
      workspaceDirectories.has(name) &&
      (/^(\*?$|workspace:)/.test(range) ||
        path.posix.join(directory, range.replace(/^(file|link):/, ''), '.') ===
          workspaceDirectories.get(name));
    const validateRanges = (ranges: Ranges): Ranges => {
      const entries = Object.entries(ranges).filter(([name, range]) => !isWorkspaceLink(name, range));
      for (const [name, range] of entries)
        if (!PACKAGE_NAME.test(name) || !RANGE.test(range)) throw createNonRegistryError(`${name}@${range}`);
      return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
    };
    const { dependencies, devDependencies, peerDependencies, peerDependenciesMeta } = manifest;
    const peers = Object.entries(peerDependencies).filter(([name]) => !peerDependenciesMeta[name]?.optional);
    return {
      dependencies: validateRanges({ ...Object.fromEntries(peers), ...devDependencies, ...dependencies }),
      optionalDependencies: validateRanges(manifest.optionalDependencies),
    };
  };
  const root = readPackage(files);
  const omittedOverrides: string[] = [];
  return {
    root: { ...selectDependencies(root, '.'), overrides: selectOverrides(root.overrides, omittedOverrides) },
    workspaces: workspaces.map(({ name, directory, manifest }) => ({
      name,
      version: manifest.version,
      ...selectDependencies(manifest, directory),
    })),
    omittedOverrides,
  };
}

/** `$name` refers to the range of a direct dependency. */
function selectOverrides(overrides: object, omittedNames: string[]): object {
  return Object.fromEntries(
    Object.entries(overrides).flatMap(([name, value]: [string, unknown]): [string, unknown][] => {
      if (typeof value === 'object' && value !== null) return [[name, selectOverrides(value, omittedNames)]];
      if (typeof value === 'string' && (RANGE.test(value) || value.startsWith('$'))) return [[name, value]];
      omittedNames.push(name);
      return [];
    }),
  );
}
