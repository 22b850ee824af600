import { closeSync, openSync, rmSync, statSync } from 'node:fs';
import { DatabaseSync, type StatementSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';

type Value = string | number | Uint8Array | null;

/** SQLite's default page size. No schema in this project changes it. */
export const PAGE_BYTES = 4096;
/** The database file, its write-ahead log and the log's index. */
export const FILE_SUFFIXES = ['', '-wal', '-shm'] as const;

const RETRY_MS = 15;
const MAX_CHECKPOINT_ATTEMPTS = 200;

const SQLITE_ERROR = 1;
const SQLITE_BUSY = 5;
const SQLITE_READONLY = 8;
const SQLITE_IOERR = 10;
const SQLITE_CORRUPT = 11;
const SQLITE_FULL = 13;
const SQLITE_CANTOPEN = 14;
const SQLITE_NOTADB = 26;

/** A SQLite connection that caches its statements, and waits for locks without blocking the thread. */
export class Database {
  private readonly statements = new Map<string, StatementSync>();

  private constructor(private readonly connection: DatabaseSync) {}

  /** Opens `file`, which several processes may share, or an in-memory database if `file` is undefined. */
  static async open(file: string | undefined, schema: string): Promise<Database> {
    // SQLite would create the file world-readable. Its journal files inherit the file's mode.
    if (file !== undefined) {
      createPrivateFile(file);
      rejectPartialPage(file);
    }
    const database = new Database(new DatabaseSync(file ?? ':memory:', { returnArrays: true }));
    try {
      await retryWhileBusy(() => database.connection.exec(`PRAGMA journal_mode = WAL; ${schema}`));
      return database;
    } catch (error) {
      database.close();
      throw error;
    }
  }

  /** Opens a private copy of a corrupt file, without the length and schema checks that would reject the entire file. */
  static openForSalvage(file: string): Database {
    const connection = new DatabaseSync(file, { returnArrays: true, defensive: false });
    connection.exec('PRAGMA writable_schema = ON');
    return new Database(connection);
  }

  static delete(file: string): void {
    for (const suffix of FILE_SUFFIXES) rmSync(file + suffix, { force: true });
  }

  /** Returns the id of the last row inserted. */
  run(sql: string, ...values: Value[]): number {
    return Number(this.getStatement(sql).run(...values).lastInsertRowid);
  }

  /** `Row` states the types of the selected columns, in order. */
  rows<Row extends Value[]>(sql: string, ...values: Value[]): Row[] {
    return this.getStatement(sql).all(...values) as unknown as Row[];
  }

  /** Like `rows`, but the rows that precede a corrupt one are yielded before the error. */
  iterateRows<Row extends Value[]>(sql: string, ...values: Value[]): Iterable<Row> {
    return this.getStatement(sql).iterate(...values) as unknown as Iterable<Row>;
  }

  /** Runs `work` on a consistent snapshot. It does not wait for writers. */
  read<Result>(work: () => Result): Result {
    return this.runTransaction('BEGIN', work);
  }

  /** Runs `work` in an exclusive write transaction. It waits for the lock without blocking the thread. */
  write<Result>(work: () => Result): Promise<Result> {
    return retryWhileBusy(() => this.runTransaction('BEGIN IMMEDIATE', work));
  }

  /** Runs `work` under a cross-process lock on `file`. The lock is released if the process crashes. */
  static async withFileLock<Result>(
    file: string,
    work: () => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    createPrivateFile(file);
    // In defensive mode, SQLite ignores journal_mode = OFF.
    using connection = new DatabaseSync(file, { defensive: false });
    await retryWhileBusy(() => {
      signal?.throwIfAborted();
      connection.exec('PRAGMA journal_mode = OFF; BEGIN IMMEDIATE');
    });
    return await work();
  }

  /** Checkpoints and truncates the write-ahead log. It retries while other connections are reading. */
  async truncateLog(): Promise<void> {
    const isBusy = (): boolean => this.rows<[number]>('PRAGMA wal_checkpoint(TRUNCATE)')[0]?.[0] === 1;
    for (
      let attemptCount = 1;
      (await retryWhileBusy(isBusy)) && attemptCount < MAX_CHECKPOINT_ATTEMPTS;
      attemptCount++
    )
      await sleep(RETRY_MS);
  }

  close(): void {
    this.statements.clear();
    if (this.connection.isOpen) this.connection.close();
  }

  private runTransaction<Result>(beginSql: string, work: () => Result): Result {
    this.connection.exec(beginSql);
    try {
      const result = work();
      this.connection.exec('COMMIT');
      return result;
    } finally {
      if (this.connection.isTransaction) this.connection.exec('ROLLBACK');
    }
  }

  private getStatement(sql: string): StatementSync {
    return this.statements.getOrInsertComputed(sql, () => this.connection.prepare(sql));
  }
}

/** Corruption that SQLite itself does not detect. */
export class CorruptDatabaseError extends Error {
  readonly errcode = SQLITE_CORRUPT;
}

export function isCorrupt(error: unknown): boolean {
  return [SQLITE_CORRUPT, SQLITE_NOTADB].includes(getResultCode(error));
}

/** Whether SQLite rejected a statement, as it does for a missing table or column. */
export function isStatementError(error: unknown): boolean {
  return getResultCode(error) === SQLITE_ERROR;
}

/** Whether the file system rejected an operation, from SQLite or from `node:fs`. */
export function isFileSystemError(error: unknown): boolean {
  return (
    [SQLITE_READONLY, SQLITE_IOERR, SQLITE_FULL, SQLITE_CANTOPEN].includes(getResultCode(error)) ||
    (Error.isError(error) && 'syscall' in error)
  );
}

/** SQLite reads the missing end of a truncated page as zeros. After an interrupted checkpoint, the log holds that page. */
function rejectPartialPage(file: string): void {
  if (statSync(file).size % PAGE_BYTES !== 0 && !statSync(`${file}-wal`, { throwIfNoEntry: false })?.size)
    throw new CorruptDatabaseError('its last page is truncated');
}

/** SQLite's own busy timeout would block the event loop while it waits. */
async function retryWhileBusy<Result>(attempt: () => Result): Promise<Result> {
  for (;;) {
    try {
      return attempt();
    } catch (error) {
      if (getResultCode(error) !== SQLITE_BUSY) throw error;
      await sleep(RETRY_MS);
    }
  }
}

/** Never opens an existing file, because closing the descriptor would release this process's POSIX locks on it. */
function createPrivateFile(file: string): void {
  try {
    closeSync(openSync(file, 'wx', 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}

/** The primary result code is the low byte of the extended one. It is 0 for an error that is not SQLite's. */
function getResultCode(error: unknown): number {
  return Error.isError(error) && 'errcode' in error ? Number(error.errcode) & 0xff : 0;
}
