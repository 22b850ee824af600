import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Database } from '@groundwork/sqlite';

export const DAY_MS = 24 * 60 * 60 * 1000;
/** Another release may still be in use, so its indexes also expire only by age. */
const MAX_UNUSED_MS = 14 * DAY_MS;
const INDEX_NAME = /\.v\d+\.sqlite$/;

/**
 * Each index has a marker file that names its source directory, if any. The marker's mtime is the last use.
 */
const getMarkerFile = (file: string): string => `${file}-folder`;

/**
 * Marks `file` as in use, and removes sibling indexes that have expired or whose source directory is missing.
 */
export function pruneSiblingIndexes(file: string, directory = ''): void {
  writeFileSync(getMarkerFile(file), directory, { mode: 0o600 });
  const indexDirectory = path.dirname(file);
  for (const name of readdirSync(indexDirectory).filter((entry) => INDEX_NAME.test(entry))) {
    const other = path.join(indexDirectory, name);
    try {
      if (other === file || !isStale(other)) continue;
      Database.delete(other);
      rmSync(getMarkerFile(other), { force: true });
    } catch {
      // Another process removed the file first, or permission was denied. Neither must fail a search.
    }
  }
}

function isStale(file: string): boolean {
  const hasMarker = existsSync(getMarkerFile(file));
  const directory = hasMarker ? readFileSync(getMarkerFile(file), 'utf8') : '';
  const lastUsedMs = statSync(hasMarker ? getMarkerFile(file) : file).mtimeMs;
  return Date.now() - lastUsedMs > MAX_UNUSED_MS || (directory !== '' && !existsSync(directory));
}
