import { randomBytes } from 'node:crypto';
import { copyFileSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { loadSettings } from '@groundwork/config';
import { createLogger } from '@groundwork/telemetry';
import { cleanUpAfterEach, createTempDirectory, startNats } from '@groundwork/testing';
import { connect } from 'nats';
import * as z from 'zod';
import { createBackup } from './back-up';
import { listStoredServices, openStorage } from './open-storage';
import { restoreBackup } from './restore';
import { Store } from './store';

const BACKENDS = ['SQLite', 'JetStream'];
const FORMAT_1_FIXTURE = readFileSync(new URL('fixtures/format-1.jsonl', import.meta.url), 'utf8');
const createBackupPath = () => path.join(createTempDirectory(), 'backup.gz');
const writeBackup = (bytes) => path.join(createTempDirectory({ 'backup.gz': bytes }), 'backup.gz');

const cleanUp = cleanUpAfterEach();

async function createEmptyStore(backend) {
  const nats = backend === 'JetStream' ? await startNats() : undefined;
  const settings = await loadSettings({}, { GROUNDWORK_HOME: createTempDirectory(), NATS_URL: nats?.url });
  const store = new Store('sample', settings, createLogger('silent'));
  cleanUp(() => store.close().then(() => nats?.stop()));
  return { settings, store, notes: store.collection('notes', z.string()), blobs: store.blobs('bundles') };
}

async function expectFixtureContents({ store, notes, blobs }) {
  expect(await notes.get('Café / 1')).toMatchObject({ owner: 'ada', value: 'A note' });
  expect([...(await blobs.get('history'))]).toEqual([0, 1, 254, 255]);
  expect(await store.jobs('runs', { state: z.number(), work: async () => undefined }).get('demo')).toEqual({
    key: 'demo',
    owner: 'ada',
    status: 'interrupted',
    state: 7,
    attempt: 1,
  });
}

describe('format 1', () => {
  it.each(BACKENDS)('is restored to %s', async (backend) => {
    const target = await createEmptyStore(backend);
    await restoreBackup(writeBackup(gzipSync(FORMAT_1_FIXTURE)), target.settings, 'refuse');
    await expectFixtureContents(target);
  });

  it('is read from a SQLite file', async () => {
    const target = await createEmptyStore('SQLite');
    mkdirSync(path.join(target.settings.home, 'store'));
    copyFileSync(
      new URL('fixtures/format-1.sqlite', import.meta.url),
      path.join(target.settings.home, 'store/sample.sqlite'),
    );
    await expectFixtureContents(target);
  });

  it('is read from buckets that another NATS client filled', async () => {
    const target = await createEmptyStore('JetStream');
    const client = await connect({ servers: target.settings.natsUrl });
    const { views } = client.jetstream();
    const [kv, objects] = [await views.kv('groundwork-sample'), await views.os('groundwork-sample')];
    await kv.put('format', '1');
    for (const line of FORMAT_1_FIXTURE.trim()
      .split('\n')
      .map((text) => JSON.parse(text))) {
      if (line.type === 'entry') await kv.put(line.id, line.json);
      if (line.type === 'chunk')
        await objects.putBlob({ name: line.content }, Buffer.from(line.base64, 'base64'));
    }
    await client.close();
    await expectFixtureContents(target);
  });
});

it.each(BACKENDS)('rejects a store of a newer format on %s', async (backend) => {
  const { settings, notes } = await createEmptyStore(backend);
  const storage = await openStorage('sample', settings);
  await storage.write('format', '2', (await storage.read('format')).revision);
  await storage.close();
  await expect(notes.list()).rejects.toMatchObject({
    code: 'NOT_CONFIGURED',
    message: expect.stringContaining('format 2'),
  });
});

it('creates the SQLite store with owner-only permissions', async () => {
  const { settings, notes } = await createEmptyStore('SQLite');
  await notes.list();
  const modes = ['store', 'store/sample.sqlite'].map(
    (name) => statSync(path.join(settings.home, name)).mode & 0o777,
  );
  expect(modes).toEqual([0o700, 0o600]);
});

describe.each(BACKENDS)('a backup of %s', (from) => {
  it.each(BACKENDS)('is restored to %s, and overwrites only on request', async (to) => {
    const [source, target] = [await createEmptyStore(from), await createEmptyStore(to)];
    const bundle = randomBytes(2_500_000);
    await source.notes.create('a\0\u2028\n', 'ada', 'first');
    await source.notes.create('b', 'bo', 'second');
    await source.blobs.put('big', 'ada', bundle);
    await source.blobs.put('empty', 'ada', new Uint8Array());
    const file = createBackupPath();
    expect(await createBackup(file, source.settings)).toEqual({ sample: 4 });
    expect(statSync(file).mode & 0o777).toBe(0o600);
    await expect(createBackup(file, source.settings)).rejects.toMatchObject({ code: 'ALREADY_EXISTS' });

    expect(await restoreBackup(file, target.settings, 'refuse')).toMatchObject({ added: 4 });
    expect(await restoreBackup(file, target.settings, 'refuse')).toMatchObject({ added: 0, identical: 4 });
    expect(await target.notes.get('a\0\u2028\n')).toMatchObject({ owner: 'ada', value: 'first' });
    expect(await target.blobs.get('empty')).toHaveLength(0);

    await target.notes.update('b', () => 'newer');
    await target.blobs.put('big', 'ada', randomBytes(1));
    await target.blobs.delete('empty');
    await expect(restoreBackup(file, target.settings, 'refuse')).rejects.toMatchObject({
      code: 'ALREADY_EXISTS',
      message: expect.stringContaining('sample notes "b"'),
    });
    expect(await target.blobs.get('empty')).toBeUndefined();
    expect(await restoreBackup(file, target.settings, 'keep')).toMatchObject({ added: 1, kept: 2 });
    expect((await target.notes.get('b')).value).toBe('newer');
    expect(await restoreBackup(file, target.settings, 'overwrite')).toMatchObject({ overwritten: 2 });
    expect((await target.notes.get('b')).value).toBe('second');
    expect(bundle.equals(await target.blobs.get('big'))).toBe(true);
  });

  it('includes the blob that a record references, despite concurrent writes', async () => {
    const [source, target] = [await createEmptyStore(from), await createEmptyStore('SQLite')];
    await source.blobs.put('0', 'ada', randomBytes(300_000));
    await source.notes.create('head', 'ada', '0');
    const file = createBackupPath();
    const writeConcurrently = async () => {
      for (let head = 1; head < 6; head++) {
        await source.blobs.put(`${head}`, 'ada', randomBytes(300_000));
        await source.notes.update('head', () => `${head}`);
        await source.blobs.delete(`${head - 1}`);
      }
    };
    await Promise.all([writeConcurrently(), createBackup(file, source.settings)]);
    await restoreBackup(file, target.settings, 'refuse');
    expect(await target.blobs.get((await target.notes.get('head')).value)).toHaveLength(300_000);
  });
});

it.each([
  ['is truncated', gzipSync(FORMAT_1_FIXTURE).subarray(0, -4), /unexpected end/],
  ['is empty', '', /complete Groundwork backup/],
  ['was unzipped', FORMAT_1_FIXTURE, /header check/],
  ['has another format', gzipSync('{}'), /not in the backup format/],
  ['lacks a chunk', gzipSync(FORMAT_1_FIXTURE.replace(/.*"chunk".*\n/, '')), /"history" is missing/],
  [
    'names a path as a service',
    gzipSync(FORMAT_1_FIXTURE.replaceAll('"sample"', '"../sample"')),
    /not in the backup format/,
  ],
  ['is of a newer format', gzipSync(FORMAT_1_FIXTURE.replace('"format":1', '"format":2')), /format 2/],
])('writes nothing from a file that %s', async (_fault, bytes, message) => {
  const { settings } = await createEmptyStore('SQLite');
  await expect(restoreBackup(writeBackup(bytes), settings, 'overwrite')).rejects.toThrow(message);
  expect(await listStoredServices(settings)).toEqual([]);
});
