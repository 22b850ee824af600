import { closeSync, constants, fstatSync, openSync, readSync, realpathSync } from 'node:fs';

/**
 * Reads a regular file of at most `maxBytes`. Returns undefined for a larger or unreadable file, a pipe or a device.
 */
export function readPlainFile(file: string, maxBytes: number): Buffer | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY);
    const stats = fstatSync(descriptor);
    if (!stats.isFile() || stats.size > maxBytes) return undefined;
    const bytes = Buffer.allocUnsafe(stats.size);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, 0));
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/**
 * Like `readPlainFile`, but rejects a path that contains a symlink: one may have replaced a directory since the scan.
 */
export function readUnlinkedFile(file: string, maxBytes: number): Buffer | undefined {
  try {
    return realpathSync.native(file) === file ? readPlainFile(file, maxBytes) : undefined;
  } catch {
    return undefined;
  }
}
