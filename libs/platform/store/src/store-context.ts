import { GroundworkError } from '@groundwork/contracts';
import type { Logger } from '@groundwork/telemetry';
import type { StoreSettings } from './open-storage';
import type { Storage } from './storage';

/** The dependencies that the collections, blobs and job queues of one store share. */
export interface StoreContext {
  readonly storage: () => Promise<Storage>;
  readonly settings: StoreSettings;
  readonly log: Logger;
}

/** Returns the id prefix of one collection, blob set or job queue. */
export function getKeyPrefix(kind: 'records' | 'blobs' | 'jobs', name: string): string {
  if (!/^[a-z][a-z\d-]*$/.test(name)) throw new Error(`"${name}" is not a kebab-case name for ${kind}`);
  return `${kind}.${name}`;
}

export function enforceSize(
  { store }: StoreSettings,
  limit: 'recordBytes' | 'blobBytes',
  size: number,
): void {
  if (size <= store[limit]) return;
  throw new GroundworkError({
    code: 'TOO_LARGE',
    message: `The value to store has ${size.toLocaleString('en')} bytes, which is over the limit of ${store[limit].toLocaleString('en')} bytes.`,
    suggestion: `Make it smaller, or raise store.${limit} in config.yaml.`,
  });
}
