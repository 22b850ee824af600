import { existsSync } from 'node:fs';
import path from 'node:path';
import { WORKSPACE } from './running-process';

/** The path of a program that tools/setup/test-programs.js provides: the one on PATH, or else in `.tools/bin`. */
export function getTestExecutable(command: string): string {
  const found = [...(process.env.PATH ?? '').split(path.delimiter), path.join(WORKSPACE, '.tools/bin')]
    .map((directory) => path.join(directory, command))
    .find((file) => existsSync(file));
  if (found === undefined)
    throw new Error(`${command} is missing. "npm test" or "npm run test:full" installs it.`);
  return found;
}
