import { existsSync, lstatSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { runCommand, WORKSPACE } from './commands.js';

/** @typedef {{ version?: string, optional?: boolean, packages?: Record<string, Manifest> }} Manifest */

/** @type {(text: string) => Manifest} */
const parseManifest = JSON.parse;

/** A nested npm command inherits the options of the outer one, such as `--global`. These override them. */
const OPTION_OVERRIDES = [
  '--global=false',
  '--dry-run=false',
  '--prefix=.',
  '--include=dev',
  '--include=optional',
];

/**
 * Installs what package-lock.json lists, unless those versions are already installed.
 * @returns {void}
 */
export function installDependencies() {
  const modulesStats = lstatSync(path.join(WORKSPACE, 'node_modules'), { throwIfNoEntry: false });
  // A symlinked node_modules belongs to another checkout, and `npm ci` would empty it.
  if (modulesStats && (modulesStats.isSymbolicLink() || matchesLockFile())) return;
  console.error('Installing the dependencies…');
  runCommand('npm', [
    'ci',
    ...OPTION_OVERRIDES,
    '--ignore-scripts',
    '--prefer-offline',
    '--no-audit',
    '--no-fund',
  ]);
}

/** @returns {boolean} */
function matchesLockFile() {
  return Object.entries(readManifest('package-lock.json').packages ?? {}).every(
    ([directory, { version, optional }]) =>
      directory === '' || optional === true || readManifest(`${directory}/package.json`).version === version,
  );
}

/**
 * @param {string} name
 * @returns {Manifest}
 */
function readManifest(name) {
  const file = path.join(WORKSPACE, name);
  return existsSync(file) ? parseManifest(readFileSync(file, 'utf8')) : {};
}
