import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { isInstalled } from './commands.js';

/** @typedef {import('./package-sources.js').Source} Source */

/**
 * Installs `command` into `toolsDirectory`, unless it is on PATH or was installed from one of the current `sources`.
 * @param {{ command: string, sources: readonly Source[] }} program
 * @param {string} toolsDirectory
 * @returns {boolean} Whether `command` is available.
 */
export function ensureProgram({ command, sources }, toolsDirectory) {
  if (isInstalled(command)) return true;
  const binDirectory = path.join(toolsDirectory, 'bin');
  const directory = path.join(toolsDirectory, command);
  const specFile = path.join(directory, '.spec');
  const installedSpec = existsSync(specFile) ? readFileSync(specFile, 'utf8') : undefined;
  // An executable without an install directory was put in `bin` by the user, and is never replaced.
  const isCurrent = !existsSync(directory) || sources.some(({ spec }) => spec === installedSpec);
  if (isCurrent && isInstalled(command, [binDirectory])) return true;

  const link = path.join(binDirectory, command);
  for (const source of sources.filter(({ manager }) => isInstalled(manager))) {
    console.error(`Installing ${source.spec} with ${source.manager}…`);
    for (const stalePath of [directory, link]) rmSync(stalePath, { recursive: true, force: true });
    for (const newDirectory of [directory, binDirectory]) mkdirSync(newDirectory, { recursive: true });
    try {
      symlinkSync(path.relative(binDirectory, source.fetch(directory)), link);
      writeFileSync(specFile, source.spec);
    } catch (error) {
      console.error(String(error));
    }
    if (isInstalled(command, [binDirectory])) return true;
  }
  return false;
}
