import { setTimeout as sleep } from 'node:timers/promises';
import { GroundworkError } from '@groundwork/contracts';
import { tryParseJson } from '@groundwork/json';
import * as z from 'zod';
import { hashKey } from './portable-entry';
import { ABSENT, type Entry } from './storage';
import { enforceSize, type StoreContext } from './store-context';

export interface StoredRecord<Value> {
  readonly key: string;
  /** The id of the caller that owns the record. */
  readonly owner: string;
  readonly value: Value;
  readonly revision: number;
}

/** An updater may run several times, so it must have no side effects. If it throws, the record is unchanged. */
export type RecordUpdater<Value> = (value: Value, record: StoredRecord<Value>) => Value | Promise<Value>;

const MAX_BACKOFF_MS = 100;

/** Stores records of one schema by key. A key is any string. A value must be JSON-serializable. */
export class Collection<Value> {
  private readonly bodySchema: z.ZodType<Omit<StoredRecord<Value>, 'revision'>>;

  constructor(
    private readonly keyPrefix: string,
    schema: z.ZodType<Value>,
    private readonly context: StoreContext,
  ) {
    this.bodySchema = z.object({ key: z.string(), owner: z.string(), value: schema });
  }

  /** Hashes `key`, because a NATS subject has a limited character set and length. */
  getEntryId(key: string): string {
    return `${this.keyPrefix}.${hashKey(key)}`;
  }

  async get(key: string): Promise<StoredRecord<Value> | undefined> {
    const entry = await (await this.context.storage()).read(this.getEntryId(key));
    return entry && this.decodeEntry(entry);
  }

  /** Returns the records sorted by key. A corrupt record is logged and omitted. */
  async list({ owner }: { owner?: string } = {}): Promise<StoredRecord<Value>[]> {
    const entries = await (await this.context.storage()).list(this.keyPrefix);
    return entries
      .flatMap((entry) => {
        try {
          return [this.decodeEntry(entry)];
        } catch (error) {
          this.context.log.warn({ err: error }, 'A corrupt record was omitted from a list');
          return [];
        }
      })
      .filter((record) => owner === undefined || record.owner === owner)
      .sort((a, b) => (a.key < b.key ? -1 : 1));
  }

  /** Returns undefined, and writes nothing, if `key` already exists. */
  create(key: string, owner: string, value: Value): Promise<StoredRecord<Value> | undefined> {
    return this.replace({ key, owner, revision: ABSENT }, value);
  }

  /** Compare-and-set. Returns undefined, and writes nothing, if the record has changed since `previous` was read. */
  async replace(
    previous: Omit<StoredRecord<Value>, 'value'>,
    value: Value,
  ): Promise<StoredRecord<Value> | undefined> {
    const json = JSON.stringify({ key: previous.key, owner: previous.owner, value });
    enforceSize(this.context.settings, 'recordBytes', Buffer.byteLength(json));
    // Validate the serialized form, so that every stored record can be read back.
    const body = this.bodySchema.parse(JSON.parse(json));
    const storage = await this.context.storage();
    const revision = await storage.write(
      this.getEntryId(previous.key),
      JSON.stringify(body),
      previous.revision,
    );
    return revision === undefined ? undefined : { ...body, revision };
  }

  /** Applies `updater` to the latest value, and retries after a conflict. Returns undefined if `key` does not exist. */
  async update(key: string, updater: RecordUpdater<Value>): Promise<StoredRecord<Value> | undefined> {
    for (let conflictCount = 0; ; conflictCount++) {
      const record = await this.get(key);
      if (!record) return undefined;
      const written = await this.replace(record, await updater(record.value, record));
      if (written) return written;
      await sleep(Math.random() * Math.min(2 ** conflictCount, MAX_BACKOFF_MS));
    }
  }

  /** Returns whether a record was deleted. If `revision` is given, deletes the record only if it has that revision. */
  async delete(key: string, revision?: number): Promise<boolean> {
    const storage = await this.context.storage();
    const id = this.getEntryId(key);
    if (revision !== undefined) return storage.remove(id, revision);
    for (;;) {
      const entry = await storage.read(id);
      if (!entry) return false;
      if (await storage.remove(id, entry.revision)) return true;
    }
  }

  private decodeEntry({ id, json, revision }: Entry): StoredRecord<Value> {
    const body = this.bodySchema.safeParse(tryParseJson(json));
    if (body.success) return { ...body.data, revision };
    const fields = body.error.issues.slice(0, 3).map(({ path }) => path.join('.'));
    throw new GroundworkError({
      code: 'STORAGE_FAILED',
      message: `The stored record ${id} does not match its schema, at ${fields.join(', ')}.`,
      suggestion: 'Upgrade Groundwork if a newer version wrote it. If not, restore it from a backup.',
    });
  }
}
