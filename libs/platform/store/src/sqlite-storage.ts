import { statSync } from 'node:fs';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { CorruptDatabaseError, type Database } from '@groundwork/sqlite';
import { getItemName, isIntact } from './portable-entry';
import { matchesChecksum, openStoreFile, requireIntegrity, toStoreFileError } from './sqlite-file';
import { ABSENT, type Entry, type Storage } from './storage';

/** SQLite blocks the thread, so long operations are split into steps of these sizes. */
const CHUNK_BYTES = 1024 * 1024;
const PAGE_ENTRIES = 50;

const ITEM_KINDS = ['blobs', 'records', 'jobs'];

export class SqliteStorage implements Storage {
  private connection: { readonly database: Database; readonly inode: number | undefined } | undefined;
  private pendingOpen: Promise<Database> | undefined;
  private isClosed = false;

  private constructor(private readonly file: string) {}

  static async open(file: string): Promise<SqliteStorage> {
    const storage = new SqliteStorage(file);
    await storage.withDatabase(() => undefined);
    return storage;
  }

  async read(id: string): Promise<Entry | undefined> {
    return (await this.select('id = ?', id))[0];
  }

  write(id: string, json: string, expectedRevision: number): Promise<number | undefined> {
    const sql = 'INSERT OR REPLACE INTO entries (id, json, checksum) VALUES (?, ?, ?)';
    return this.withTransaction((database) =>
      getRevision(database, id) === expectedRevision ? database.run(sql, id, json, crc32(json)) : undefined,
    );
  }

  remove(id: string, expectedRevision: number): Promise<boolean> {
    return this.withTransaction((database) => {
      const unchanged = getRevision(database, id) === expectedRevision;
      if (unchanged) database.run('DELETE FROM entries WHERE id = ?', id);
      return unchanged;
    });
  }

  async list(keyPrefix: string): Promise<Entry[]> {
    const entries: Entry[] = [];
    for (;;) {
      // "/" is the character after ".".
      const page = await this.select(
        'id > ? AND id < ?',
        entries.at(-1)?.id ?? `${keyPrefix}.`,
        `${keyPrefix}/`,
      );
      entries.push(...page);
      if (page.length < PAGE_ENTRIES) return entries;
    }
  }

  async writeContent(id: string, bytes: Uint8Array): Promise<void> {
    try {
      for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
        const chunk = bytes.subarray(start, start + CHUNK_BYTES);
        await this.withTransaction((database) =>
          database.run('INSERT INTO chunks VALUES (?, ?, ?)', id, start, chunk),
        );
        await yieldToEventLoop();
      }
    } catch (error) {
      // On a full disk this can fail too, and collectOrphanContent removes the chunks later.
      await this.removeContent(id).catch(() => undefined);
      throw error;
    }
  }

  async readContent(id: string): Promise<Uint8Array> {
    const chunks: Uint8Array[] = [];
    for (const start of await this.listChunkOffsets(id)) {
      const sql = 'SELECT CAST(bytes AS BLOB) FROM chunks WHERE id = ? AND start = ? AND bytes NOTNULL';
      chunks.push(
        ...(await this.withDatabase((database) => database.rows<[Uint8Array]>(sql, id, start))).flat(),
      );
      await yieldToEventLoop();
    }
    return Buffer.concat(chunks);
  }

  async removeContent(id: string): Promise<void> {
    for (const start of await this.listChunkOffsets(id)) {
      const sql = 'DELETE FROM chunks WHERE id = ? AND start = ?';
      await this.withTransaction((database) => database.run(sql, id, start));
      await yieldToEventLoop();
    }
  }

  listContent(): Promise<string[]> {
    return this.withDatabase((database) => database.rows<[string]>('SELECT DISTINCT id FROM chunks').flat());
  }

  /** Reads every entry but no content, on a new connection: this one's page cache could hide corruption. */
  async checkHealth(): Promise<undefined> {
    const storage = await SqliteStorage.open(this.file);
    try {
      for (const kind of ITEM_KINDS) await storage.list(kind);
    } finally {
      await storage.close();
    }
  }

  /** Throws if any page, entry or blob is corrupt. It reads the whole file and blocks the thread, so only commands call it. */
  verify(service: string): Promise<void> {
    return this.withDatabase(async (database) => {
      requireIntegrity(database);
      await this.select("id NOT LIKE '%.%'");
      for (const kind of ITEM_KINDS)
        for (const entry of await this.list(kind)) {
          // Another process may have replaced a blob since it was listed.
          if (!(await isIntact(entry, this)) && getRevision(database, entry.id) === entry.revision)
            throw new CorruptDatabaseError(`the item ${getItemName(service, entry)} is unreadable`);
        }
    });
  }

  scrub(): Promise<void> {
    return this.withDatabase((database) => database.truncateLog());
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.pendingOpen?.catch(() => undefined);
    this.connection?.database.close();
  }

  private async select(condition: string, ...values: string[]): Promise<Entry[]> {
    await yieldToEventLoop();
    const sql = `SELECT id, json, revision, checksum FROM entries WHERE ${condition} ORDER BY id LIMIT ${PAGE_ENTRIES}`;
    return this.withDatabase((database) =>
      database
        .rows<[string, string, number, number | null]>(sql, ...values)
        .map(([id, json, revision, checksum]) => {
          if (matchesChecksum(json, checksum)) return { id, json, revision };
          throw new CorruptDatabaseError(`the entry ${id} is unreadable`);
        }),
    );
  }

  private listChunkOffsets(id: string): Promise<number[]> {
    const sql = 'SELECT start FROM chunks WHERE id = ? ORDER BY start';
    return this.withDatabase((database) => database.rows<[number]>(sql, id).flat());
  }

  private withTransaction<Result>(work: (database: Database) => Result): Promise<Result> {
    return this.withDatabase((database) => database.write(() => work(database)));
  }

  private async withDatabase<Result>(
    work: (database: Database) => Result | Promise<Result>,
  ): Promise<Result> {
    try {
      // A restore replaces a corrupt file while other processes have it open.
      const { connection } = this;
      if (connection && (this.isClosed || connection.inode === this.getInode()))
        return await work(connection.database);
      this.pendingOpen ??= this.reopen().finally(() => (this.pendingOpen = undefined));
      return await work(await this.pendingOpen);
    } catch (error) {
      throw toStoreFileError(error, this.file);
    }
  }

  private async reopen(): Promise<Database> {
    this.connection?.database.close();
    this.connection = undefined;
    const database = await openStoreFile(this.file);
    this.connection = { database, inode: this.getInode() };
    return database;
  }

  private getInode(): number | undefined {
    return statSync(this.file, { throwIfNoEntry: false })?.ino;
  }
}

function getRevision(database: Database, id: string): number {
  return database.rows<[number]>('SELECT revision FROM entries WHERE id = ?', id)[0]?.[0] ?? ABSENT;
}
