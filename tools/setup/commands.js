import { spawnSync } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const WORKSPACE = path.resolve(fileURLToPath(import.meta.url), '../../..');

/**
 * Runs `command` until it exits, and returns its stdout. On failure, the error contains its output.
 * @param {string} command
 * @param {readonly string[]} args
 * @param {string} [cwd]
 * @returns {string}
 */
export function runCommand(command, args, cwd = WORKSPACE) {
  const { error, status, stdout, stderr } = spawnSync(command, args, {
    cwd,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (status === 0) return stdout;
  throw new Error(`"${command} ${args.join(' ')}" failed:\n${error?.message ?? stdout + stderr}`);
}

/**
 * @param {string} command
 * @param {readonly string[]} [directories] The default is the directories of PATH.
 * @returns {boolean}
 */
export function isInstalled(command, directories = process.env.PATH?.split(path.delimiter) ?? []) {
  return directories.some((directory) => {
    try {
      accessSync(path.join(directory, command), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}
