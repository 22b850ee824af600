import { randomBytes, randomUUID } from 'node:crypto';
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { gunzipSync, gzipSync } from 'node:zlib';
import { cleanUpAfterEach, createTempDirectory, writeFiles } from '@groundwork/testing';
import { createBackup } from './back-up';
import { checkStoreFiles } from './check-store-files';
import { BACKENDS, createSampleStore, openSampleStore } from './fixtures/open-sample-store';
import { getStoreFile, listStoredServices, openStorage } from './open-storage';
import { restoreBackup } from './restore';
import { putEntry } from './storage';

const cleanUp = cleanUpAfterEach();
const NOTE_COUNT = 60;
const PAGE_BYTES = 4096;
const BLOB = Buffer.alloc(20_000, 'blob content ');
const getNoteText = (index) => `note ${index} `.repeat(index % 10 === 0 ? 900 : 30);
const createBackupPath = () => path.join(createTempDirectory(), 'backup.gz');

/** Returns a closed store, and a complete backup of it. */
async function createFilledStore({ isBlobLast = false, hasChecksums = true } = {}) {
  const { settings, store, notes, blobs } = await createSampleStore('SQLite', cleanUp);
  if (!isBlobLast) await blobs.put('history', 'ada', BLOB);
  for (let index = 0; index < NOTE_COUNT; index++)
    await notes.create(`key-${index}`, 'ada', getNoteText(index));
  if (isBlobLast) await blobs.put('history', 'ada', BLOB);
  await store.close();
  const file = getStoreFile(settings, 'sample');
  if (!hasChecksums) {
    using database = new DatabaseSync(file);
    database.exec(`DROP TRIGGER clear_checksum; ALTER TABLE entries DROP COLUMN checksum;
      UPDATE entries SET json = json_remove(json, '$.value.crc32') WHERE id LIKE 'blobs.%'`);
  }
  const backup = createBackupPath();
  const original = readFileSync(file);
  await createBackup(backup, settings);
  writeFileSync(file, original);
  return { settings, file, backup };
}

/** Asserts that every item has its original value, and returns their number. */
async function countExactItems({ notes, blobs }) {
  const records = await notes.list();
  for (const { key, value } of records) expect(value).toBe(getNoteText(Number(key.slice('key-'.length))));
  const blob = await blobs.get('history');
  if (blob) expect(BLOB.equals(blob)).toBe(true);
  return records.length + (blob ? 1 : 0);
}

const flipBit = (marker) => (bytes) => {
  bytes[bytes.indexOf(marker) + 1] ^= 1;
  return bytes;
};
const zeroPage = (marker) => (bytes) => {
  const start = Math.floor(bytes.indexOf(marker) / PAGE_BYTES) * PAGE_BYTES;
  return bytes.fill(0, start, start + PAGE_BYTES);
};
const removeTail = (bytes) => bytes.subarray(0, -1500);

it.each([
  ['lacks its last 1,500 bytes', removeTail, {}, 50],
  ['lacks its last 1,500 bytes, with no checksums', removeTail, { hasChecksums: false }, 50],
  ['lacks the end of a blob, with no checksums', removeTail, { hasChecksums: false, isBlobLast: true }, 60],
  ['is truncated to half', (bytes) => bytes.subarray(0, bytes.length / 2), {}, 10],
  ['has a zeroed page in the middle', zeroPage('note 25 '), {}, 50],
  ['has a zeroed index', (bytes) => bytes.fill(0, 2 * PAGE_BYTES, 3 * PAGE_BYTES), {}, 61],
  ['has a flipped bit in a record', flipBit('note 25 '), {}, 60],
  ['has a flipped bit in a blob', flipBit('blob content'), {}, 60],
  [
    'has a flipped bit in its index',
    (bytes) => bytes.with(3 * PAGE_BYTES - 3, bytes[3 * PAGE_BYTES - 3] ^ 1),
    {},
    61,
  ],
  ['has a flipped bit in a column name', flipBit('json TEXT'), {}, 61],
  ['has an overwritten header', (bytes) => bytes.fill(1, 0, 100), {}, 0],
  ['has a length of 0', () => '', {}, 0],
])(
  'a store file that %s is reported, salvaged and repaired',
  async (_name, corrupt, options, minSavedCount) => {
    const { settings, file, backup } = await createFilledStore(options);
    writeFileSync(file, corrupt(readFileSync(file)));
    const message = expect.stringContaining(`${file} is corrupt`);
    expect(await checkStoreFiles(settings)).toMatchObject([{ status: 'failed', detail: message }]);
    const running = openSampleStore(settings, cleanUp);
    await expect(countExactItems(running)).rejects.toMatchObject({ code: 'STORAGE_FAILED' });

    const partialBackup = createBackupPath();
    const error = await createBackup(partialBackup, settings).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: 'STORAGE_FAILED', message });
    const target = await createSampleStore('SQLite', cleanUp);
    await restoreBackup(partialBackup, target.settings, 'refuse');
    const savedCount = await countExactItems(target);
    expect(savedCount).toBeGreaterThanOrEqual(minSavedCount);
    if (minSavedCount >= 50) expect(savedCount + error.details.corruptItems.length).toBe(NOTE_COUNT + 1);

    const corruptBytes = readFileSync(file);
    const report = await restoreBackup(backup, settings, 'refuse');
    expect(report).toMatchObject({ identical: savedCount, repairedStores: [{ file, lostItems: [] }] });
    expect(readFileSync(report.repairedStores[0].movedTo).equals(corruptBytes)).toBe(true);
    // A process that had the corrupt file open now reads and writes the new one.
    expect(await countExactItems(running)).toBe(NOTE_COUNT + 1);
    await running.notes.create('key-99', 'ada', getNoteText(99));
    expect(await countExactItems(openSampleStore(settings, cleanUp))).toBe(NOTE_COUNT + 2);
    expect(await checkStoreFiles(settings)).toMatchObject([{ status: 'ok' }]);
  },
);

it('keeps the healthy items that are newer than the backup, and names the lost ones', async () => {
  const { settings, file, backup } = await createFilledStore();
  const { store, notes } = openSampleStore(settings, cleanUp);
  await notes.update('key-1', () => 'edited');
  await notes.create('new', 'ada', 'created later');
  await store.close();
  writeFileSync(file, flipBit('created later')(readFileSync(file)));

  await expect(restoreBackup(backup, settings, 'refuse')).rejects.toMatchObject({ code: 'ALREADY_EXISTS' });
  expect(readdirSync(path.dirname(file)).sort()).toEqual(['.lock', 'sample.sqlite']);
  expect(await restoreBackup(backup, settings, 'keep')).toMatchObject({
    kept: 1,
    repairedStores: [{ lostItems: ['sample notes "new"'] }],
  });
  expect((await openSampleStore(settings, cleanUp).notes.get('key-1')).value).toBe('edited');
});

it('does not replay the write-ahead log of a deleted store into a new one', async () => {
  const { settings, store, notes } = await createSampleStore('SQLite', cleanUp);
  await notes.create('key', 'ada', 'old');
  const file = getStoreFile(settings, 'sample');
  copyFileSync(`${file}-wal`, `${file}-saved`);
  await store.close();
  rmSync(file);
  copyFileSync(`${file}-saved`, `${file}-wal`);
  expect(await openSampleStore(settings, cleanUp).notes.list()).toEqual([]);
});

it.each(BACKENDS)('backs up the healthy items on %s, and restores over the corrupt ones', async (backend) => {
  const { settings, notes, blobs } = await createSampleStore(backend, cleanUp);
  for (const key of ['healthy', 'corrupt']) await notes.create(key, 'ada', key);
  await blobs.put('history', 'ada', BLOB);
  const backup = createBackupPath();
  await createBackup(backup, settings);
  const storage = await openStorage('sample', settings);
  await putEntry(storage, notes.getEntryId('corrupt'), '{"key":"corrupt","own\0\0');
  await storage.removeContent((await storage.listContent())[0]);
  await storage.close();

  await expect(createBackup(createBackupPath(), settings)).rejects.toMatchObject({
    details: { items: { sample: 1 }, corruptItems: ['sample bundles "history"', 'sample notes "corrupt"'] },
  });
  expect(await restoreBackup(backup, settings, 'refuse')).toMatchObject({ added: 2, identical: 1 });
  expect(BLOB.equals(await blobs.get('history'))).toBe(true);
});

it('restores nothing from a backup with a flipped bit or a missing end', async () => {
  // Level 0 stores the bytes as they are. In a compressed stream, a few bit flips decode to the same bytes.
  const bytes = gzipSync(readFileSync(new URL('fixtures/format-1.jsonl', import.meta.url)), { level: 0 });
  const { settings } = await createSampleStore('SQLite', cleanUp);
  const directory = createTempDirectory();
  // gzip's checksum does not cover the headers in the first 15 bytes, which hold no data.
  for (let offset = 15; offset < bytes.length; offset += 7)
    for (const corrupt of [bytes.subarray(0, offset), bytes.with(offset, bytes[offset] ^ 1)]) {
      writeFiles(directory, { 'backup.gz': corrupt });
      await expect(
        restoreBackup(path.join(directory, 'backup.gz'), settings, 'overwrite'),
      ).rejects.toMatchObject({
        code: 'VALIDATION_ERROR',
      });
    }
  expect(await listStoredServices(settings)).toEqual([]);
});

it('restores the healthy items of a backup that holds a corrupt record, and names that record', async () => {
  const { backup } = await createFilledStore();
  writeFileSync(backup, gzipSync(String(gunzipSync(readFileSync(backup))).replace('note 25 ', '\\u0000')));
  const target = await createSampleStore('SQLite', cleanUp);
  await expect(restoreBackup(backup, target.settings, 'refuse')).rejects.toMatchObject({
    code: 'STORAGE_FAILED',
    message: expect.stringContaining('sample notes "key-25"'),
  });
  expect(await countExactItems(target)).toBe(NOTE_COUNT);
});

it.each(BACKENDS)(
  'removes the content of an interrupted blob write on %s, a day after it is first seen',
  async (backend) => {
    const { settings, blobs } = await createSampleStore(backend, cleanUp);
    const storage = await openStorage('sample', settings);
    cleanUp(() => storage.close());
    const [oldOrphan, recentOrphan] = [randomUUID(), randomUUID()];
    await storage.writeContent(oldOrphan, randomBytes(10));
    await blobs.put('first', 'ada', BLOB);
    await blobs.put('second', 'ada', BLOB);
    expect(await storage.listContent()).toContain(oldOrphan);

    await storage.writeContent(recentOrphan, randomBytes(10));
    const clock = import.meta.jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 86_400_000);
    await blobs.put('third', 'ada', BLOB).finally(() => clock.mockRestore());
    const contentIds = await storage.listContent();
    expect([contentIds.length, contentIds.includes(oldOrphan), contentIds.includes(recentOrphan)]).toEqual([
      4,
      false,
      true,
    ]);
  },
);
