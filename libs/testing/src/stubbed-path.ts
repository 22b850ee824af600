import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { WORKSPACE } from './running-process';
import { createTempDirectory } from './temp-directory';

/** These executables would contact the real engines, clusters or hosts of the user who runs the tests. */
const REACHES_OUT = /^(docker|podman|kubectl|oc|ansible|azmcp)($|[-.])/;

let remembered: string | undefined;

/** This process's PATH plus the test executables, without the executables that tests must stub. */
export function getStubbedPath(): string {
  if (remembered !== undefined) return remembered;
  const shared = process.env.GROUNDWORK_SCRATCH;
  const searchPath = [process.env.PATH, path.join(WORKSPACE, '.tools/bin')].join(path.delimiter);
  return (remembered = removeNetworkExecutables(searchPath, shared ?? createTempDirectory()));
}

/** A directory that holds such a program is replaced by one in `copies`, with links to all its other programs. */
export function removeNetworkExecutables(searchPath: string, copies: string): string {
  return searchPath
    .split(path.delimiter)
    .filter((directory) => path.isAbsolute(directory) && existsSync(directory))
    .map((directory) => {
      const names = readdirSync(directory);
      const kept = names.filter((name) => !REACHES_OUT.test(name));
      if (kept.length === names.length) return directory;
      const copy = path.join(copies, `path${directory.replaceAll(path.sep, '-')}`);
      if (!existsSync(copy)) linkAll(directory, kept, copy);
      return copy;
    })
    .join(path.delimiter);
}

/** The processes of one test run share the copy, so it is created atomically. */
function linkAll(directory: string, names: readonly string[], copy: string): void {
  const draft = `${copy}.${process.pid}`;
  mkdirSync(draft);
  for (const name of names) symlinkSync(path.join(directory, name), path.join(draft, name));
  try {
    renameSync(draft, copy);
  } catch (error) {
    if (!existsSync(copy)) throw error;
    rmSync(draft, { recursive: true });
  }
}
