import { lstatSync } from 'node:fs';
import { link, mkdtempDisposable, open, rename } from 'node:fs/promises';
import path from 'node:path';
import { createCancelledError } from '@groundwork/calls';
import { GroundworkError } from '@groundwork/contracts';
import { createStorageError } from '@groundwork/files';
import { isCorrupt, isFileSystemError } from '@groundwork/sqlite';
import { type BackupLine, writeBackupFile } from './backup-file';
import { readBackupItems } from './backup-items';
import { openVerifiedStore } from './check-store-files';
import { getStoreFile, listStoredServices, openStorage, type StoreSettings } from './open-storage';
import { formatNames } from './portable-entry';
import { salvageStore } from './salvage';
import { readSnapshot } from './snapshot';
import type { Storage } from './storage';

/**
 * This store holds tokens, so backups exclude it. Restoring an already used refresh token would also revoke the login.
 */
export const SIGN_IN_STORE = 'sign-in';

interface BackupReport {
  /** The number of items of each service. */
  readonly items: Record<string, number>;
  readonly corruptFiles: string[];
  readonly corruptItems: string[];
}

/**
 * Copies every service's store to a new file, while they are in use, and returns the number of items of each. `file`
 * exists only once it is complete and verified. If a store is corrupt, `file` gets its healthy items, and this throws.
 */
export async function createBackup(
  file: string,
  settings: StoreSettings,
  signal?: AbortSignal,
): Promise<Record<string, number>> {
  const report: BackupReport = { items: {}, corruptFiles: [], corruptItems: [] };
  try {
    rejectExistingFile(file);
    await using directory = await mkdtempDisposable(path.join(path.dirname(file), '.groundwork-partial-'));
    const partialFile = path.join(directory.path, 'backup');
    await writeBackupFile(partialFile, readStores(settings, directory.path, report), signal);
    await verifyBackup(partialFile, report);
    signal?.throwIfAborted();
    await publishFile(partialFile, file);
  } catch (error) {
    if (signal?.aborted) throw createCancelledError();
    if (!isFileSystemError(error)) throw error;
    throw createStorageError(`The backup ${file} could not be made`, error, path.dirname(file));
  }
  if (report.corruptFiles.length + report.corruptItems.length > 0) throw createCorruptionError(file, report);
  return report.items;
}

async function* readStores(
  settings: StoreSettings,
  temporaryDirectory: string,
  report: BackupReport,
): AsyncGenerator<BackupLine> {
  for (const service of (await listStoredServices(settings)).sort()) {
    if (service === SIGN_IN_STORE) continue;
    const storage = await openSource(service, settings, temporaryDirectory, report);
    try {
      const { itemCount, corruptItems } = yield* readSnapshot(service, storage);
      report.items[service] = itemCount;
      report.corruptItems.push(...corruptItems);
    } finally {
      await storage.close();
    }
  }
}

/** A SQLite store that is corrupt, or that cannot be opened on a full or read-only disk, is read from a copy. */
async function openSource(
  service: string,
  settings: StoreSettings,
  temporaryDirectory: string,
  report: BackupReport,
): Promise<Storage> {
  if (settings.natsUrl !== undefined) return openStorage(service, settings);
  try {
    return await openVerifiedStore(service, settings);
  } catch (error) {
    if (!(error instanceof GroundworkError) || error.code !== 'STORAGE_FAILED') throw error;
    const file = getStoreFile(settings, service);
    const { storage, corruptItems, isSourceCorrupt } = await salvageStore(service, file, temporaryDirectory);
    if (isSourceCorrupt || isCorrupt(error.cause)) report.corruptFiles.push(file);
    report.corruptItems.push(...corruptItems.values());
    return storage;
  }
}

/** Reads the file back as `restore` would. */
async function verifyBackup(file: string, report: BackupReport): Promise<void> {
  const expectedCount = Object.values(report.items).reduce((sum, count) => sum + count, 0);
  const backup = await readBackupItems(file).catch(() => undefined);
  if (backup?.items.length === expectedCount) return;
  throw new GroundworkError({
    code: 'STORAGE_FAILED',
    message: `No backup was made: ${file} did not read back with the ${expectedCount} items that were written.`,
    suggestion: 'Check that disk, or name a file on another one.',
  });
}

/** Unlike `rename`, `link` never replaces a file. FAT and some network file systems lack it. */
async function publishFile(partialFile: string, file: string): Promise<void> {
  await link(partialFile, file).catch(() => {
    rejectExistingFile(file);
    return rename(partialFile, file);
  });
  await using directory = await open(path.dirname(file));
  // Some file systems cannot sync a directory.
  await directory.sync().catch(() => undefined);
}

function rejectExistingFile(file: string): void {
  if (!lstatSync(file, { throwIfNoEntry: false })) return;
  throw new GroundworkError({
    code: 'ALREADY_EXISTS',
    message: `${file} already exists.`,
    suggestion: 'Name a new file.',
  });
}

function createCorruptionError(file: string, report: BackupReport): GroundworkError {
  const { items, corruptFiles } = report;
  const corruptItems = report.corruptItems.toSorted();
  const counts = Object.entries(items).map(([service, count]) => `${count} of ${service}`);
  return new GroundworkError({
    code: 'STORAGE_FAILED',
    message: [
      `The backup ${file} holds only the healthy items: ${counts.join(', ')}.`,
      ...(corruptItems.length > 0 ? [`Corrupt items: ${formatNames(corruptItems)}.`] : []),
      ...corruptFiles.map(
        (corruptFile) => `The store file ${corruptFile} is corrupt, so other items may be missing.`,
      ),
    ].join('\n'),
    suggestion:
      'Keep your earlier backups. Run "groundwork restore --keep-existing" with the latest complete one, or with this one.',
    details: { file, items, corruptFiles, corruptItems },
  });
}
