import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import type { Settings } from '@groundwork/config';
import { ensureStateDirectory } from '@groundwork/files';
import { checkFormat } from './format';
import type { Storage } from './storage';

export type StoreSettings = Pick<Settings, 'home' | 'natsUrl' | 'store'>;

/** A service name is used in a file name and in a bucket name. */
export const SERVICE_NAME = /^[\w-]+$/;

const DIRECTORY = 'store';
const EXTENSION = '.sqlite';

export function getStoreFile({ home }: StoreSettings, service: string): string {
  return path.join(home, DIRECTORY, service + EXTENSION);
}

export async function openStorage(service: string, settings: StoreSettings): Promise<Storage> {
  return requireFormat(service, await openBackend(service, settings));
}

/** Closes `storage` and throws if its format is newer than this version's. */
export async function requireFormat(service: string, storage: Storage): Promise<Storage> {
  try {
    await checkFormat(service, storage);
    return storage;
  } catch (error) {
    await storage.close();
    throw error;
  }
}

/** Lists every service that has a store, including plugins. */
export async function listStoredServices({ home, natsUrl }: StoreSettings): Promise<string[]> {
  if (natsUrl !== undefined) return (await import('./jetstream-buckets')).listServicesWithBuckets(natsUrl);
  const directory = path.join(home, DIRECTORY);
  const files = existsSync(directory) ? readdirSync(directory) : [];
  return files
    .filter((file) => file.endsWith(EXTENSION))
    .map((file) => path.basename(file, EXTENSION))
    .filter((name) => SERVICE_NAME.test(name));
}

/** Imports only the backend that `settings` selects. */
async function openBackend(service: string, settings: StoreSettings): Promise<Storage> {
  if (settings.natsUrl === undefined) {
    const { SqliteStorage } = await import('./sqlite-storage');
    ensureStateDirectory(settings, DIRECTORY);
    return SqliteStorage.open(getStoreFile(settings, service));
  }
  const { JetStreamStorage } = await import('./jetstream-storage');
  return JetStreamStorage.open(settings.natsUrl, service, settings.store.replicas);
}
