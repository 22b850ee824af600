import { createInvalidBackupError, readBackupFile } from './backup-file';
import type { BlobPointer } from './blob-pointer';
import { getItemName, isWellFormed, parseBlobPointer } from './portable-entry';

export interface BackupItem {
  readonly service: string;
  readonly id: string;
  readonly json: string;
  readonly name: string;
  readonly pointer: BlobPointer | undefined;
}

/**
 * Reads a whole backup, and throws if the file is truncated or corrupt. `malformedItems` names the entries that were
 * already corrupt in the store: the first release copied them without a check.
 */
export async function readBackupItems(
  file: string,
): Promise<{ items: BackupItem[]; malformedItems: string[] }> {
  const items: BackupItem[] = [];
  const malformedItems: string[] = [];
  const sizes = new Map<string, number>();
  for await (const line of readBackupFile(file)) {
    if (line.type === 'chunk') {
      sizes.set(line.content, (sizes.get(line.content) ?? 0) + Buffer.byteLength(line.base64, 'base64'));
      continue;
    }
    const { service, id, json } = line;
    const name = getItemName(service, line);
    if (!isWellFormed(line)) {
      malformedItems.push(name);
      continue;
    }
    const pointer = parseBlobPointer(line);
    if (pointer && (sizes.get(pointer.content) ?? 0) !== pointer.size)
      throw createInvalidBackupError(file, `a part of ${name} is missing`);
    items.push({ service, id, json, name, pointer });
  }
  return { items, malformedItems };
}
