import { lstat, readdir } from 'node:fs/promises';
import path from 'node:path';

/** Applies to empty files too, so that the disk limit also bounds the file count. */
const MIN_ENTRY_BYTES = 4096;

/**
 * Returns the bytes that `roots` occupy on disk, recursively. An entry deleted during the scan counts as 0.
 */
export async function measureDiskUsage(roots: readonly string[], signal: AbortSignal): Promise<number> {
  const queue = [...roots];
  let bytes = 0;
  // The iterator also visits the entries that the loop appends.
  for (const entryPath of queue) {
    signal.throwIfAborted();
    const stats = await lstat(entryPath).catch(() => undefined);
    if (!stats) continue;
    bytes += Math.max(stats.blocks * 512, MIN_ENTRY_BYTES);
    if (!stats.isDirectory()) continue;
    for (const name of await readdir(entryPath).catch(() => [])) queue.push(path.join(entryPath, name));
  }
  return bytes;
}
