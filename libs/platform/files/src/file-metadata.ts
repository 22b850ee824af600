import { realpathSync, type Stats, statSync } from 'node:fs';

export const MARKDOWN_FILE = /\.(md|markdown|mdx)$/i;

/** Returns the real path of `location` if it is a directory, and undefined otherwise. */
export function resolveRealDirectory(location: string): string | undefined {
  try {
    return statSync(location).isDirectory() ? realpathSync.native(location) : undefined;
  } catch {
    return undefined;
  }
}

/** Includes `ctimeMs` to detect an edit that restores the old modification time, as `rsync -t` does. */
export function getStatsVersion({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  // `join` creates a flat string. A template literal would retain its parts, which takes several times the memory.
  return [ino, size, mtimeMs, ctimeMs].join(':');
}
