import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { tryParseJson } from '@groundwork/json';
import * as z from 'zod';

const MAX_LISTED_NAMES = 20;
const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall'];

const InstalledManifest = z.object({
  name: z.string(),
  version: z.string(),
  scripts: z.record(z.string(), z.unknown()).catch({}),
  gypfile: z.unknown().optional(),
});

export interface InstalledPackage {
  readonly name: string;
  readonly version: string;
  readonly hasInstallScript: boolean;
}

/** Lists the entries of a `node_modules` directory, with each scope expanded to its packages. */
export function listModuleNames(modulesDirectory: string): string[] {
  if (!existsSync(modulesDirectory)) return [];
  return readdirSync(modulesDirectory).flatMap((name) =>
    name.startsWith('@')
      ? readdirSync(path.join(modulesDirectory, name)).map((child) => `${name}/${child}`)
      : name,
  );
}

/** Every package in a `node_modules` directory, nested ones included. `excludedNames` are links to workspaces. */
export function listInstalledPackages(
  modulesDirectory: string,
  excludedNames: readonly string[] = [],
): InstalledPackage[] {
  return listModuleNames(modulesDirectory).flatMap((entry) => {
    const directory = path.join(modulesDirectory, entry);
    const manifestFile = path.join(directory, 'package.json');
    if (excludedNames.includes(entry) || !existsSync(manifestFile)) return [];
    const nested = listInstalledPackages(path.join(directory, 'node_modules'));
    const manifest = InstalledManifest.safeParse(tryParseJson(readFileSync(manifestFile, 'utf8'))).data;
    if (!manifest) return nested;
    const { name, version, scripts, gypfile } = manifest;
    // For a binding.gyp, npm runs "node-gyp rebuild" although no script names it.
    const hasImplicitBuild = gypfile !== false && existsSync(path.join(directory, 'binding.gyp'));
    return [{ name, version, hasInstallScript: hasImplicitBuild || hasInstallScript(scripts) }, ...nested];
  });
}

export function hasInstallScript(scripts: Readonly<Record<string, unknown>>): boolean {
  return INSTALL_SCRIPTS.some((name) => Boolean(scripts[name]));
}

/** The ways in which an install differs from a plain `npm install`, each with the names that it affects. */
export interface InstallDifferences {
  readonly skippedScripts: readonly string[];
  readonly unlockedPackages: readonly string[];
  readonly omittedOverrides: readonly string[];
}

export function formatInstallWarning(differences: InstallDifferences): string | undefined {
  const { skippedScripts, unlockedPackages, omittedOverrides } = differences;
  const sentences = [
    skippedScripts.length > 0 &&
      `The install script of ${formatNames(skippedScripts)} was skipped: Groundwork runs none. If a test fails for lack of a native binding or a generated file, use a package that needs no install script.`,
    unlockedPackages.length > 0 &&
      `The lockfile has no entry for ${formatNames(unlockedPackages)}, which npm resolved from the version ranges. Run "npm install" to update it.`,
    omittedOverrides.length > 0 &&
      `The override of ${formatNames(omittedOverrides)} was not applied: only version ranges are.`,
  ];
  return sentences.filter(Boolean).join('\n') || undefined;
}

function formatNames(names: readonly string[]): string {
  const sorted = [...new Set(names)].sort();
  const remainder = sorted.length > MAX_LISTED_NAMES ? ` and ${sorted.length - MAX_LISTED_NAMES} more` : '';
  return sorted.slice(0, MAX_LISTED_NAMES).join(', ') + remainder;
}
