import { existsSync, renameSync } from 'node:fs';
import { mkdtempDisposable } from 'node:fs/promises';
import path from 'node:path';
import { GroundworkError } from '@groundwork/contracts';
import { FILE_SUFFIXES, isCorrupt } from '@groundwork/sqlite';
import { openVerifiedStore } from './check-store-files';
import { getStoreFile, listStoredServices, type StoreSettings } from './open-storage';
import { type SalvagedStore, salvageStore } from './salvage';
import { toStoreFileError } from './sqlite-file';

/** Salvages each corrupt SQLite store into a temporary file, which `cleanup` removes. Returns them by service. */
export async function salvageCorruptStores(
  settings: StoreSettings,
  cleanup: AsyncDisposableStack,
): Promise<Map<string, SalvagedStore>> {
  const salvaged = new Map<string, SalvagedStore>();
  for (const service of settings.natsUrl === undefined ? await listStoredServices(settings) : []) {
    if (!(await isStoreCorrupt(service, settings))) continue;
    const file = getStoreFile(settings, service);
    try {
      const directory = cleanup.use(await mkdtempDisposable(path.join(path.dirname(file), '.repair-')));
      const store = await salvageStore(service, file, directory.path);
      cleanup.defer(() => store.storage.close());
      salvaged.set(service, store);
    } catch (error) {
      throw toStoreFileError(error, file);
    }
  }
  return salvaged;
}

/** Moves the corrupt `file` aside, puts the salvaged store in its place, and returns the corrupt file's new path. */
export async function replaceCorruptStore(file: string, salvaged: SalvagedStore): Promise<string> {
  // After a checkpoint that failed, the log would hold commits that the file lacks.
  await salvaged.storage.scrub();
  await salvaged.storage.close();
  const movedTo = `${file}.corrupt-${new Date().toISOString().replaceAll(':', '')}`;
  try {
    for (const suffix of FILE_SUFFIXES)
      if (existsSync(file + suffix)) renameSync(file + suffix, movedTo + suffix);
    renameSync(salvaged.file, file);
  } catch (error) {
    throw toStoreFileError(error, file);
  }
  return movedTo;
}

async function isStoreCorrupt(service: string, settings: StoreSettings): Promise<boolean> {
  try {
    await (await openVerifiedStore(service, settings)).close();
    return false;
  } catch (error) {
    if (error instanceof GroundworkError && isCorrupt(error.cause)) return true;
    throw error;
  }
}
