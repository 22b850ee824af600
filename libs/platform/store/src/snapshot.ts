import { GroundworkError } from '@groundwork/contracts';
import type { BackupLine } from './backup-file';
import { matchesPointer } from './blob-pointer';
import { getItemName, isWellFormed, parseBlobPointer, toPortableJson } from './portable-entry';
import type { Storage } from './storage';

const CHUNK_BYTES = 1024 * 1024;
const MAX_PASSES = 20;

/**
 * Yields the healthy items of a store that may be in use, and returns the names of the corrupt ones. Records are read
 * while the set of blobs does not change, so each blob that a record refers to is included.
 */
export async function* readSnapshot(
  service: string,
  storage: Storage,
): AsyncGenerator<BackupLine, { itemCount: number; corruptItems: string[] }> {
  const copied = new Set<string>();
  const mismatched = new Set<string>();
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const previousBlobs = await storage.list('blobs');
    const otherEntries = [...(await storage.list('records')), ...(await storage.list('jobs'))];
    const blobs = await storage.list('blobs');
    const revisions = new Set(previousBlobs.map(({ revision }) => revision));
    let isConsistent =
      blobs.length === previousBlobs.length && blobs.every(({ revision }) => revisions.has(revision));
    const entries = [...blobs, ...otherEntries];
    const corrupt = new Set(entries.filter((entry) => !isWellFormed(entry)));
    for (const blob of blobs) {
      const pointer = corrupt.has(blob) ? undefined : parseBlobPointer(blob);
      if (!pointer || copied.has(pointer.content)) continue;
      const { content, size } = pointer;
      if (mismatched.has(content)) {
        corrupt.add(blob);
        continue;
      }
      const bytes = await storage.readContent(content);
      // Either the blob was replaced concurrently, or it is corrupt and the next pass will still list it.
      if (!matchesPointer(bytes, pointer)) {
        mismatched.add(content);
        isConsistent = false;
        continue;
      }
      for (let start = 0; start < size; start += CHUNK_BYTES) {
        const base64 = Buffer.from(bytes.subarray(start, start + CHUNK_BYTES)).toString('base64');
        yield { type: 'chunk', service, content, base64 };
      }
      copied.add(content);
    }
    if (!isConsistent) continue;
    const healthy = entries.filter((entry) => !corrupt.has(entry));
    for (const entry of healthy) yield { type: 'entry', service, id: entry.id, json: toPortableJson(entry) };
    return {
      itemCount: healthy.length,
      corruptItems: [...corrupt].map((entry) => getItemName(service, entry)),
    };
  }
  throw new GroundworkError({
    code: 'SERVICE_UNAVAILABLE',
    message: `The store of ${service} could not be backed up: its blobs changed during each of ${MAX_PASSES} passes.`,
    suggestion: 'Try again when it is less busy.',
  });
}
