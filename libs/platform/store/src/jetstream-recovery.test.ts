import path from 'node:path';
import { cleanUpAfterEach, createTempDirectory, startNats } from '@groundwork/testing';
import { connect } from 'nats';
import { createBackup } from './back-up';
import { createSampleStore, openSampleStore } from './fixtures/open-sample-store';
import { restoreBackup } from './restore';

const cleanUp = cleanUpAfterEach();
const LOSS = [{ name: 'store', status: 'warning', detail: expect.stringContaining('NATS lost') }];
const BYTES = Uint8Array.of(1, 2, 3);

async function restartNats(nats, ...flags) {
  await nats.stop();
  const restarted = await startNats('-p', new URL(nats.url).port, ...flags);
  cleanUp(() => restarted.stop());
  return restarted;
}

it('creates lost buckets again on any operation, and every replica reports the loss', async () => {
  const { nats, settings } = await createSampleStore('JetStream', cleanUp);
  const services = ['writer', 'reader', 'lister', 'uploader'];
  const stores = services.map((service) => openSampleStore(settings, cleanUp, service));
  for (const { store, notes } of stores) {
    await notes.create('key', 'ada', 'old');
    expect(await store.checkHealth()).toEqual([]);
  }
  await restartNats(nats);
  const [writer, reader, lister, uploader] = stores;
  expect(
    await Promise.all([
      writer.notes.create('key', 'ada', 'new'),
      reader.notes.get('key'),
      lister.notes.list(),
      uploader.blobs.put('key', 'ada', BYTES).then(() => uploader.blobs.list()),
    ]),
  ).toMatchObject([{ value: 'new' }, undefined, [], [{ size: 3 }]]);
  for (const service of services)
    expect(await openSampleStore(settings, cleanUp, service).store.checkHealth()).toMatchObject(LOSS);
});

it('reports a loss after another process has created the buckets again, until a restore', async () => {
  const { nats, settings, store, notes } = await createSampleStore('JetStream', cleanUp);
  await notes.create('key', 'ada', 'old');
  const file = path.join(createTempDirectory(), 'backup.gz');
  await createBackup(file, settings);
  await restartNats(nats);
  await openSampleStore(settings, cleanUp).notes.list();
  await notes.list();
  expect(await store.checkHealth()).toMatchObject(LOSS);
  await restoreBackup(file, settings, 'refuse');
  expect(await store.checkHealth()).toEqual([]);
});

it('creates the object store again when only it is lost', async () => {
  const { nats, store, blobs } = await createSampleStore('JetStream', cleanUp);
  await blobs.put('old', 'ada', BYTES);
  const client = await connect({ servers: nats.url });
  await (await client.jetstreamManager()).streams.delete('OBJ_groundwork-sample');
  await client.close();
  await blobs.put('new', 'ada', BYTES);
  expect([...(await blobs.get('new'))]).toEqual([...BYTES]);
  await expect(blobs.get('old')).rejects.toMatchObject({ code: 'STORAGE_FAILED' });
  expect(await store.checkHealth()).toMatchObject(LOSS);
});

it('reports no loss when NATS restarts with its data', async () => {
  const { nats, store, notes } = await createSampleStore('JetStream', cleanUp);
  const flags = ['-sd', createTempDirectory()];
  const persistent = await restartNats(nats, ...flags);
  await notes.create('key', 'ada', 'old');
  await restartNats(persistent, ...flags);
  expect(await notes.list()).toHaveLength(1);
  expect(await store.checkHealth()).toEqual([]);
});

it("names JetStream's storage limit", async () => {
  const { nats, blobs } = await createSampleStore('JetStream', cleanUp);
  const directory = createTempDirectory({ 'nats.conf': 'jetstream { max_file_store: 1MB }' });
  await restartNats(nats, '-c', path.join(directory, 'nats.conf'));
  await expect(blobs.put('key', 'ada', Buffer.alloc(3_000_000))).rejects.toMatchObject({
    code: 'STORAGE_FAILED',
  });
});
