import type { Files } from '@groundwork/git';
import { parse as parseToml } from 'smol-toml';
import * as z from 'zod';
import { readManifest } from '../files/manifest';

/** Only names, versions and hashes are read from a lockfile, because its URLs could point to any host. */
interface LockedPackage {
  readonly name: string;
  readonly version: string;
  readonly integrity?: string;
}

export interface NodeLockfile {
  /** Each package's locked versions, preferred version first. */
  readonly versions: ReadonlyMap<string, readonly string[]>;
  /** Subresource Integrity strings, by `name@version`. */
  readonly integrities: Readonly<Record<string, string>>;
}

/** The SHA-256 digests of the files of one version of a Python package. */
export type PythonHashes = readonly [name: string, version: string, digests: readonly string[]];

const NpmLock = z.object({
  packages: z.record(
    z.string(),
    z.object({ name: z.string(), version: z.string(), integrity: z.string() }).partial(),
    { error: 'It is from npm 6 or earlier. Run "npm install --package-lock-only" to update it' },
  ),
});

const Artifact = z.object({ hash: z.string().default('') });
const PythonLock = z.object({
  package: z
    .array(
      z.object({
        name: z.string(),
        version: z.string().default(''),
        // uv's fields.
        wheels: z.array(Artifact).default([]),
        'resolution-markers': z.array(z.string()).default([]),
        // Poetry's fields. `markers` is a table if they differ between dependency groups.
        files: z.array(Artifact).default([]),
        markers: z.union([z.string(), z.record(z.string(), z.string())]).default({}),
      }),
    )
    .default([]),
});

const PNPM_ENTRY_PATTERN =
  /^ {2}'?\/?(@?[^\s@]+)@(\d[\w.+-]*)(?:.*\r?\n {4}resolution: \{integrity: ([\w+/=-]+))?/gm;
const YARN_ENTRY_PATTERN =
  /^"?(@?[^\s@]+)@(?!npm:@?[^\s@,"]+@).*\r?\n {2}version:? "?(\d[\w.+-]*)(?:.*\r?\n {2}resolved .*\r?\n {2}integrity "?([\w+/= -]+))?/gm;

const NODE_LOCKFILES: Readonly<Record<string, (text: string) => LockedPackage[]>> = {
  'npm-shrinkwrap.json': parseNpmLock,
  'package-lock.json': parseNpmLock,
  'pnpm-lock.yaml': (text) => matchPackages(text, PNPM_ENTRY_PATTERN),
  'yarn.lock': (text) => matchPackages(text, YARN_ENTRY_PATTERN),
};

const CONSTRAINT = /^[a-z\d][\w.-]*==\d[\w.!+]*( ; (?!.*( -|\bextra\b))[\w .*'"()<>=!~-]+)?$/i;

/** Returns `undefined` when the project has no lockfile. */
export function readNodeLockfile(files: Files): NodeLockfile | undefined {
  const [path, parse] = Object.entries(NODE_LOCKFILES).find(([name]) => files.has(name)) ?? [];
  if (path === undefined || !parse) return undefined;
  const versions = new Map<string, string[]>();
  const integrities: Record<string, string> = {};
  for (const { name, version, integrity } of readManifest(
    path,
    files.get(path),
    parse,
    z.custom<LockedPackage[]>(),
  )) {
    versions.set(name, [...new Set(versions.get(name)).add(version)]);
    if (integrity !== undefined) integrities[`${name}@${version}`] = integrity;
  }
  return { versions, integrities };
}

/**
 * Returns pip constraints and hashes. If a package is locked at several versions, each constraint has its
 * environment markers.
 */
export function readPythonLockfile(files: Files): { constraints: string[]; hashes: PythonHashes[] } {
  const path = files.has('uv.lock') ? 'uv.lock' : 'poetry.lock';
  const packages = readManifest(path, files.get(path), parseToml, PythonLock).package;
  const packagesByName = Map.groupBy(packages, ({ name }) => name);
  const constraints: string[] = [];
  const hashes: PythonHashes[] = [];
  for (const { name, version, wheels, files: artifacts, markers, ...entry } of packages) {
    const pin = `${name}==${version}`;
    if (!CONSTRAINT.test(pin)) continue;
    const alternatives = [
      ...entry['resolution-markers'],
      ...(typeof markers === 'string' ? [markers] : Object.values(markers)),
    ];
    const condition = alternatives.map((marker) => `(${marker})`).join(' or ');
    const constraint = packagesByName.get(name)?.length === 1 ? pin : `${pin} ; ${condition}`;
    if (CONSTRAINT.test(constraint)) constraints.push(constraint);
    const digests = [...wheels, ...artifacts].flatMap(({ hash }) => /^sha256:(\w+)$/.exec(hash)?.[1] ?? []);
    if (digests.length > 0) hashes.push([name, version, digests]);
  }
  return { constraints, hashes };
}

function parseNpmLock(text: string): LockedPackage[] {
  return Object.entries(NpmLock.parse(JSON.parse(text)).packages)
    .sort(([a], [b]) => a.length - b.length)
    .flatMap(([location, { name, version, integrity }]) => {
      const directory = location.split('node_modules/').slice(1).at(-1);
      return directory === undefined || version === undefined
        ? []
        : [{ name: name ?? directory, version, integrity }];
    });
}

/** pnpm and Yarn list a package's newest version last, so the result is reversed. */
function matchPackages(text: string, pattern: RegExp): LockedPackage[] {
  return Array.from(text.matchAll(pattern), ([, name = '', version = '', integrity]) => ({
    name,
    version,
    integrity,
  })).reverse();
}
