import type { HealthCheck } from '@groundwork/contracts';

export interface Entry {
  readonly id: string;
  readonly json: string;
  /** Increases with every write, and is never reused for the same id. */
  readonly revision: number;
}

/** The expected revision of an entry that must not exist yet. */
export const ABSENT = 0;

/** The id of the entry that each restore writes. */
export const RESTORED_ID = 'restored';

/**
 * The operations that SQLite and JetStream implement differently. Ids are words and hexadecimal digits, joined by
 * dots.
 */
export interface Storage {
  read(id: string): Promise<Entry | undefined>;
  /** Returns the new revision, or undefined if the entry's revision is not `expectedRevision`. */
  write(id: string, json: string, expectedRevision: number): Promise<number | undefined>;
  remove(id: string, expectedRevision: number): Promise<boolean>;
  /** Returns the entries whose id starts with `keyPrefix` and a dot. */
  list(keyPrefix: string): Promise<Entry[]>;
  /** Content is written once, under a new id. */
  writeContent(id: string, bytes: Uint8Array): Promise<void>;
  /** May return partial content if the content is removed concurrently. */
  readContent(id: string): Promise<Uint8Array>;
  removeContent(id: string): Promise<void>;
  /** The ids of all content, including content that no entry refers to. */
  listContent(): Promise<string[]>;
  /** Returns a check that reports lost data, if there is any. Throws if the storage is unusable. */
  checkHealth(): Promise<HealthCheck | undefined>;
  /** Erases earlier versions of entries from the disk, if the backend supports that. */
  scrub(): Promise<void>;
  close(): Promise<void>;
}

/** Writes an entry regardless of its revision. If writers race, one of them succeeds. */
export async function putEntry(storage: Storage, id: string, json: string): Promise<void> {
  await storage.write(id, json, (await storage.read(id))?.revision ?? ABSENT);
}
