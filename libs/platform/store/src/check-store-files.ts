import { type HealthCheck, toFailedCheck } from '@groundwork/contracts';
import { getStoreFile, listStoredServices, requireFormat, type StoreSettings } from './open-storage';
import type { Storage } from './storage';

/** Opens a service's SQLite store after reading all of it. Throws STORAGE_FAILED if any part is corrupt. */
export async function openVerifiedStore(service: string, settings: StoreSettings): Promise<Storage> {
  const { SqliteStorage } = await import('./sqlite-storage');
  const storage = await SqliteStorage.open(getStoreFile(settings, service));
  try {
    await requireFormat(service, storage);
    await storage.verify(service);
    return storage;
  } catch (error) {
    await storage.close();
    throw error;
  }
}

/** Verifies every SQLite store, and returns one check for each. */
export async function checkStoreFiles(
  settings: StoreSettings,
): Promise<(HealthCheck & { component: string })[]> {
  if (settings.natsUrl !== undefined) return [];
  const checks = [];
  for (const service of await listStoredServices(settings)) {
    let check: HealthCheck = { name: 'store', status: 'ok', detail: getStoreFile(settings, service) };
    try {
      await (await openVerifiedStore(service, settings)).close();
    } catch (error) {
      check = toFailedCheck('store', 'failed', error);
    }
    checks.push({ component: service, ...check });
  }
  return checks;
}
