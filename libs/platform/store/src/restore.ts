import { GroundworkError } from '@groundwork/contracts';
import { readBackupFile } from './backup-file';
import { type BackupItem, readBackupItems } from './backup-items';
import { getStoreFile, openStorage, type StoreSettings } from './open-storage';
import { clearOrphanMarks } from './orphan-content';
import { formatNames, isIntact, isWellFormed, parseBlobPointer, toPortableJson } from './portable-entry';
import { replaceCorruptStore, salvageCorruptStores } from './repair';
import { ABSENT, type Entry, putEntry, RESTORED_ID, type Storage } from './storage';
import { enforceSize } from './store-context';

/** How to handle an item that exists in the store with a different value. */
export type OnConflict = 'refuse' | 'keep' | 'overwrite';

interface RepairedStore {
  readonly file: string;
  readonly movedTo: string;
  /** The corrupt items that the backup lacks. */
  readonly lostItems: string[];
}

export interface RestoreReport extends Record<'added' | 'overwritten' | 'kept' | 'identical', number> {
  repairedStores?: RepairedStore[];
}

interface Step extends BackupItem {
  readonly storage: Storage;
  readonly existing: Entry | undefined;
  /** True if the store has a healthy version that differs. A corrupt version is always replaced. */
  readonly isConflict: boolean;
}

/**
 * Checks the whole file, and every item against the store, before it writes. It deletes no item, and can be repeated.
 * A corrupt SQLite file is replaced by one that holds its healthy items and the backup's.
 */
export async function restoreBackup(
  file: string,
  settings: StoreSettings,
  onConflict: OnConflict,
): Promise<RestoreReport> {
  const { items, malformedItems } = await readBackupItems(file);
  for (const { json } of items) enforceSize(settings, 'recordBytes', Buffer.byteLength(json));

  await using cleanup = new AsyncDisposableStack();
  const salvaged = await salvageCorruptStores(settings, cleanup);
  const storages = new Map<string, Storage>();
  const steps: Step[] = [];
  for (const item of items) {
    const storage =
      storages.get(item.service) ??
      salvaged.get(item.service)?.storage ??
      cleanup.adopt(await openStorage(item.service, settings), (openedStorage) => openedStorage.close());
    storages.set(item.service, storage);
    const existing = await storage.read(item.id);
    const isHealthy = existing !== undefined && (await isIntact(existing, storage));
    if (!isHealthy || toPortableJson(existing) !== toPortableJson(item))
      steps.push({ ...item, storage, existing, isConflict: isHealthy });
  }
  const conflicts = steps.filter(({ isConflict }) => isConflict);
  if (conflicts.length > 0 && onConflict === 'refuse') throw createConflictError(conflicts);

  const selectedSteps = onConflict === 'keep' ? steps.filter(({ isConflict }) => !isConflict) : steps;
  for (const storage of storages.values()) await clearOrphanMarks(storage);
  await writeContents(file, selectedSteps);
  for (const step of selectedSteps) await writeEntry(step);
  for (const storage of storages.values()) await putEntry(storage, RESTORED_ID, 'true');

  const report: RestoreReport = {
    added: steps.length - conflicts.length,
    overwritten: onConflict === 'overwrite' ? conflicts.length : 0,
    kept: onConflict === 'keep' ? conflicts.length : 0,
    identical: items.length - steps.length,
  };
  for (const [service, store] of salvaged) {
    const restoredIds = new Set(items.filter((item) => item.service === service).map(({ id }) => id));
    const lostItems = [...store.corruptItems].filter(([id]) => !restoredIds.has(id)).map(([, name]) => name);
    const storeFile = getStoreFile(settings, service);
    const movedTo = await replaceCorruptStore(storeFile, store);
    (report.repairedStores ??= []).push({ file: storeFile, movedTo, lostItems });
  }
  if (malformedItems.length === 0) return report;
  throw new GroundworkError({
    code: 'STORAGE_FAILED',
    message: `The healthy items of ${file} were restored. It also holds corrupt items: ${formatNames(malformedItems)}.`,
    suggestion: 'Restore those from an earlier backup, with --keep-existing.',
    details: { ...report, corruptItems: malformedItems },
  });
}

/** Holds one blob in memory at a time. */
async function writeContents(file: string, steps: readonly Step[]): Promise<void> {
  const stepsByContentId = new Map(steps.map((step) => [step.pointer?.content, step]));
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const line of readBackupFile(file)) {
    const step = line.type === 'chunk' && stepsByContentId.get(line.content);
    if (!step) continue;
    const chunk = Buffer.from(line.base64, 'base64');
    chunks.push(chunk);
    size += chunk.length;
    if (size !== step.pointer?.size) continue;
    // An interrupted restore may have left partial content under this id.
    await step.storage.removeContent(line.content);
    await step.storage.writeContent(line.content, Buffer.concat(chunks.splice(0)));
    size = 0;
  }
}

async function writeEntry({ storage, id, json, name, pointer, existing }: Step): Promise<void> {
  if ((await storage.write(id, json, existing?.revision ?? ABSENT)) === undefined) {
    throw new GroundworkError({
      code: 'ALREADY_EXISTS',
      message: `${name} was changed during the restore, which stopped there.`,
      suggestion: 'Stop the services, and run the restore again.',
    });
  }
  const replaced = existing && isWellFormed(existing) ? parseBlobPointer(existing)?.content : undefined;
  if (replaced !== undefined && replaced !== pointer?.content) await storage.removeContent(replaced);
}

function createConflictError(conflicts: readonly Step[]): GroundworkError {
  return new GroundworkError({
    code: 'ALREADY_EXISTS',
    message: `Nothing was restored, because the store has a different version of: ${formatNames(conflicts.map(({ name }) => name))}.`,
    suggestion:
      "Add --keep-existing to restore only what is missing, or --overwrite to take the backup's versions.",
  });
}
