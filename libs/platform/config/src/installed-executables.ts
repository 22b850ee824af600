import { accessSync, constants, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { isWithin } from '@groundwork/files';
import type { Environment } from './settings';

/** The executables on the user's PATH, excluding any that a checkout supplies, such as through `node_modules/.bin`. */
export class InstalledExecutables {
  private readonly directories: string[];

  constructor(
    variables: Environment,
    private readonly checkouts: readonly string[],
  ) {
    this.directories = (variables.PATH ?? '')
      .split(path.delimiter)
      .filter((directory) => this.isOutside(directory));
  }

  /** The PATH for an executable's child processes, such as kubectl's credential plugins. */
  get searchPath(): string {
    return this.directories.join(path.delimiter);
  }

  find(name: string): string | undefined {
    return this.directories
      .map((directory) => path.join(directory, name))
      .find((file) => isExecutable(file) && this.isOutside(file));
  }

  /** Whether `file` exists, and neither it nor its real path is in a checkout. */
  isOutside(file: string): boolean {
    try {
      const paths = [file, realpathSync.native(file)];
      return (
        path.isAbsolute(file) &&
        !this.checkouts.some((root) => paths.some((candidate) => isWithin(root, candidate)))
      );
    } catch {
      return false;
    }
  }
}

function isExecutable(file: string): boolean {
  try {
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
