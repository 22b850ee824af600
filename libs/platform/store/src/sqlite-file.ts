import { existsSync, renameSync, statSync } from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { GroundworkError } from '@groundwork/contracts';
import { getRootMessage } from '@groundwork/errors';
import { createStorageError } from '@groundwork/files';
import { tryParseJson } from '@groundwork/json';
import {
  CorruptDatabaseError,
  Database,
  isCorrupt,
  isFileSystemError,
  isStatementError,
} from '@groundwork/sqlite';

// SQLite silently discards a corrupt write-ahead log, so each commit is checkpointed into the main file at once.
const SCHEMA = `
  PRAGMA synchronous = FULL;
  PRAGMA secure_delete = ON;
  PRAGMA wal_autocheckpoint = 1;
  CREATE TABLE IF NOT EXISTS entries (
    revision INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, json TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS chunks (
    id TEXT NOT NULL, start INTEGER NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY (id, start));`;

// An administrator's UPDATE is not corruption, so it clears the checksum.
const CHECKSUM_MIGRATION = [
  'ALTER TABLE entries ADD COLUMN checksum INTEGER',
  `CREATE TRIGGER clear_checksum AFTER UPDATE OF json ON entries
   BEGIN UPDATE entries SET checksum = NULL WHERE revision = new.revision; END`,
];

/** Opens a store's SQLite file. A missing one is created, and one from the first release gains checksums. */
export async function openStoreFile(file: string): Promise<Database> {
  if (!existsSync(file)) await createStoreFile(file);
  if (statSync(file).size === 0) throw new CorruptDatabaseError('it has a length of 0 bytes');
  return openDatabase(file).catch((error: unknown) => {
    // The statements are constants, so SQLite rejects one only if the stored schema is corrupt.
    throw isStatementError(error)
      ? new CorruptDatabaseError(`its schema is invalid (${getRootMessage(error)})`)
      : error;
  });
}

/** Checks the pages and indexes of `table`, or of the whole file. */
export function requireIntegrity(database: Database, table?: 'entries'): void {
  if (database.rows<[string]>(`PRAGMA integrity_check(${table ?? 1})`)[0]?.[0] !== 'ok')
    throw new CorruptDatabaseError("it fails SQLite's integrity check");
}

/** SQLite does not check the content of a row. One that has no checksum must at least be JSON. */
export function matchesChecksum(json: unknown, checksum: unknown): json is string {
  if (typeof json !== 'string') return false;
  return typeof checksum === 'number' ? crc32(json) === checksum : tryParseJson(json) !== undefined;
}

/** Converts corruption and file system errors to STORAGE_FAILED, and returns any other error unchanged. */
export function toStoreFileError(cause: unknown, file: string): unknown {
  if (isFileSystemError(cause))
    return createStorageError(`The store file ${file} cannot be used`, cause, path.dirname(file));
  if (!isCorrupt(cause)) return cause;
  return new GroundworkError(
    {
      code: 'STORAGE_FAILED',
      message: `The store file ${file} is corrupt: ${getRootMessage(cause)}.`,
      suggestion:
        'Run "groundwork restore --keep-existing <backup>", which keeps the healthy items and moves the corrupt file aside. ' +
        'If you have no backup, "groundwork backup <file>" makes one of the healthy items.',
    },
    { cause },
  );
}

/** The file gets its name once it is initialized, so a store file of 0 bytes is always a truncated one. */
function createStoreFile(file: string): Promise<void> {
  return Database.withFileLock(path.join(path.dirname(file), '.lock'), async () => {
    if (existsSync(file)) return;
    const temporaryFile = `${file}.new`;
    Database.delete(temporaryFile);
    try {
      (await openDatabase(temporaryFile)).close();
      // The log of a deleted store must not be replayed into the new one.
      Database.delete(file);
      renameSync(temporaryFile, file);
    } finally {
      Database.delete(temporaryFile);
    }
  });
}

async function openDatabase(file: string): Promise<Database> {
  const database = await Database.open(file, SCHEMA);
  const hasChecksums = (): boolean =>
    database.rows("SELECT 1 FROM pragma_table_info('entries') WHERE name = 'checksum'").length > 0;
  try {
    if (!hasChecksums())
      await database.write(() => {
        if (!hasChecksums()) for (const sql of CHECKSUM_MIGRATION) database.run(sql);
      });
    database.rows('SELECT revision, entries.id, json, chunks.id, start, bytes FROM entries, chunks LIMIT 0');
    // With a corrupt index, a lookup or a list would silently omit entries.
    requireIntegrity(database, 'entries');
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}
