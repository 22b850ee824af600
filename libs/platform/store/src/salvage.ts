import { appendFileSync, chmodSync, copyFileSync, existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { Database, PAGE_BYTES } from '@groundwork/sqlite';
import { matchesPointer } from './blob-pointer';
import { FORMAT_ID } from './format';
import { requireFormat } from './open-storage';
import {
  type EntryText,
  getItemName,
  isWellFormed,
  ITEM_ID,
  matchesKey,
  parseBlobPointer,
} from './portable-entry';
import { matchesChecksum } from './sqlite-file';
import { SqliteStorage } from './sqlite-storage';
import { ABSENT, type Storage } from './storage';

export interface SalvagedStore {
  /** A new store file that holds the healthy items. */
  readonly file: string;
  readonly storage: Storage;
  /** Maps ids to item names. It omits an item whose row and index entry are both unreadable. */
  readonly corruptItems: ReadonlyMap<string, string>;
  readonly isSourceCorrupt: boolean;
}

type Cell = string | number | Uint8Array | null;

/** Bounds the scan of a run of unreadable rowids. Rows beyond it are still found through the index. */
const MAX_CONSECUTIVE_ERRORS = 10_000;

/** Copies every item that is still readable in `sourceFile` to a new store in `directory`. `sourceFile` is not changed. */
export async function salvageStore(
  service: string,
  sourceFile: string,
  directory: string,
): Promise<SalvagedStore> {
  const file = path.join(directory, path.basename(sourceFile));
  // The missing end of a truncated page is filled in two ways. An item that overlaps it differs between the copies.
  const fillBytes = statSync(sourceFile).size % PAGE_BYTES === 0 ? [0] : [0, 0xff];
  using cleanup = new DisposableStack();
  const copies = fillBytes.map((fillByte) =>
    cleanup.use(new StoreCopy(sourceFile, `${file}.copy-${fillByte}`, fillByte)),
  );
  const storage = await SqliteStorage.open(file);
  try {
    const format = copies[0]?.readEntry(FORMAT_ID);
    if (format !== undefined) await storage.write(FORMAT_ID, format, ABSENT);
    await requireFormat(service, storage);
    const corruptItems = new Map<string, string>();
    for (const [id, json] of new Map(copies.toReversed().flatMap((copy) => [...copy.listItems()]))) {
      const isHealthy = await copyItem({ id, json }, copies, storage);
      if (!isHealthy) corruptItems.set(id, getItemName(service, { id, json }));
    }
    const isSourceCorrupt = corruptItems.size > 0 || !copies.every((copy) => copy.passesIntegrityCheck());
    return { file, storage, corruptItems, isSourceCorrupt };
  } catch (error) {
    await storage.close();
    throw error;
  }
}

/** Returns false, and writes nothing, if the item is corrupt. */
async function copyItem(entry: EntryText, copies: readonly StoreCopy[], target: Storage): Promise<boolean> {
  if (!isWellFormed(entry) || !matchesKey(entry) || copies.some((copy) => !copy.isConsistentWith(entry)))
    return false;
  const pointer = parseBlobPointer(entry);
  if (pointer) {
    const [bytes, ...others] = copies.map((copy) => copy.readContent(pointer.content));
    if (!bytes || !matchesPointer(bytes, pointer) || others.some((other) => !other.equals(bytes)))
      return false;
    await target.writeContent(pointer.content, bytes);
  }
  await target.write(entry.id, entry.json, ABSENT);
  return true;
}

/** A temporary copy of a store file, read by rowid so that a corrupt index or page hides no other row. */
class StoreCopy implements Disposable {
  private readonly database: Database;
  /** Keyed by id. If `isValid` is false, `json` is the readable remainder. */
  private readonly entries = new Map<string, { json: string; isValid: boolean }>();
  private readonly chunks = new Map<Cell, { rowid: number; start: number }[]>();

  constructor(
    sourceFile: string,
    private readonly file: string,
    fillByte: number,
  ) {
    for (const suffix of ['', '-wal'].filter((candidate) => existsSync(sourceFile + candidate))) {
      copyFileSync(sourceFile + suffix, file + suffix);
      chmodSync(file + suffix, 0o600);
    }
    const missingBytes = (PAGE_BYTES - (statSync(file).size % PAGE_BYTES)) % PAGE_BYTES;
    appendFileSync(file, Buffer.alloc(missingBytes, fillByte));
    this.database = Database.openForSalvage(file);

    const indexRows = this.readRows('SELECT rowid, id FROM entries ORDER BY id');
    const unreadIds = new Map(indexRows.map(([rowid, id]) => [rowid, String(id)]));
    const indexedRowids = indexRows.map(([rowid]) => Number(rowid));
    // Without the column that holds the JSON, a row is readable even if its overflow pages are not.
    for (const [rowid, id] of this.scanTable('entries', 'id', indexedRowids)) {
      const [, , json, checksum] = this.readRows('SELECT * FROM entries WHERE rowid = ?', rowid)[0] ?? [];
      this.entries.set(String(id), { json: String(json ?? ''), isValid: matchesChecksum(json, checksum) });
      unreadIds.delete(rowid);
    }
    for (const id of unreadIds.values()) this.entries.getOrInsert(id, { json: '', isValid: false });
    const chunkRowids = this.readRows('SELECT rowid FROM chunks ORDER BY id, start').flat().map(Number);
    for (const [rowid, id = null, start] of this.scanTable('chunks', 'id, start', chunkRowids))
      this.chunks.getOrInsert(id, []).push({ rowid, start: Number(start) });
  }

  readEntry(id: string): string | undefined {
    const entry = this.entries.get(id);
    return entry?.isValid ? entry.json : undefined;
  }

  *listItems(): Iterable<[id: string, json: string]> {
    for (const [id, { json }] of this.entries) if (ITEM_ID.test(id)) yield [id, json];
  }

  passesIntegrityCheck(): boolean {
    return this.readRows('PRAGMA integrity_check(1)')[0]?.[0] === 'ok';
  }

  isConsistentWith({ id, json }: EntryText): boolean {
    return this.readEntry(id) === json;
  }

  readContent(id: string): Buffer {
    const chunks = (this.chunks.get(id) ?? [])
      .toSorted((first, second) => first.start - second.start)
      .map(({ rowid }) => this.readRows('SELECT bytes FROM chunks WHERE rowid = ?', rowid)[0]?.[0]);
    return Buffer.concat(chunks.filter((chunk) => ArrayBuffer.isView(chunk)));
  }

  [Symbol.dispose](): void {
    this.database.close();
    Database.delete(this.file);
  }

  /** Returns rows in rowid order. After an error, the scan resumes at the next rowid. */
  private scanTable(table: string, columns: string, knownRowids: readonly number[]): [number, ...Cell[]][] {
    if (this.readRows('SELECT 1 FROM pragma_table_info(?)', table).length === 0) return [];
    const sql = `SELECT rowid, ${columns} FROM ${table} NOT INDEXED WHERE rowid >= ? ORDER BY rowid`;
    const rows = new Map<number, [number, ...Cell[]]>();
    const scanRows = (firstRowid: number): number | undefined => {
      let nextRowid = firstRowid + 1;
      try {
        for (const row of this.database.iterateRows<[number, ...Cell[]]>(sql, firstRowid)) {
          if (typeof row[1] !== 'string') continue;
          rows.set(row[0], row);
          nextRowid = Math.max(nextRowid, row[0] + 1);
        }
        return undefined;
      } catch {
        return nextRowid;
      }
    };
    for (
      let rowid: number | undefined = 0, errorCount = 0;
      rowid !== undefined && errorCount < MAX_CONSECUTIVE_ERRORS;
    ) {
      const rowCount = rows.size;
      rowid = scanRows(rowid);
      errorCount = rows.size > rowCount ? 0 : errorCount + 1;
    }
    for (const rowid of knownRowids) if (!rows.has(rowid)) scanRows(rowid);
    return [...rows.values()].sort(([first], [second]) => first - second);
  }

  /** Returns the rows that precede the first error. Corruption causes errors of any type, such as a missing table. */
  private readRows(sql: string, ...values: Cell[]): Cell[][] {
    const rows: Cell[][] = [];
    try {
      for (const row of this.database.iterateRows(sql, ...values)) rows.push(row);
    } catch {
      // The caller reports each item that it cannot read.
    }
    return rows;
  }
}
