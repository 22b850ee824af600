import { statSync } from 'node:fs';
import { getStatsVersion, readPlainFile } from '@groundwork/files';

/** Git's own limit for an ignore file. */
export const MAX_IGNORE_FILE_BYTES = 100 * 1024 * 1024;

/** Records the version of each file that a result depends on, including files that do not exist. */
export class FileTracker {
  private readonly versions = new Map<string, string>();

  track(file: string): void {
    this.versions.getOrInsertComputed(file, getFileVersion);
  }

  read(file: string, maxBytes: number): Buffer | undefined {
    this.track(file);
    return readPlainFile(file, maxBytes);
  }

  hasChanged(): boolean {
    return this.versions.entries().some(([file, version]) => getFileVersion(file) !== version);
  }
}

export function getFileVersion(file: string): string {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats ? getStatsVersion(stats) : '';
  } catch {
    return '';
  }
}
