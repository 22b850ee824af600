import path from 'node:path';
import { loadSettings } from '@groundwork/config';
import { createLogger } from '@groundwork/telemetry';
import { cleanUpAfterEach, createTempDirectory, startNats } from '@groundwork/testing';
import * as z from 'zod';
import { Store } from './store';

const cleanUp = cleanUpAfterEach();

async function startBroker(...flags) {
  const nats = await startNats(...flags);
  cleanUp(() => nats.stop());
  return nats.url;
}

async function openStore(service, NATS_URL, config = {}) {
  const settings = await loadSettings({}, { GROUNDWORK_HOME: createTempDirectory(), NATS_URL });
  const store = new Store(
    service,
    { ...settings, store: { ...settings.store, ...config } },
    createLogger('silent'),
  );
  cleanUp(() => store.close());
  return store;
}

const createErrorMatcher = (hint) => ({ code: 'NOT_CONFIGURED', suggestion: expect.stringContaining(hint) });

it('reports that JetStream is disabled', async () => {
  const store = await openStore('notes', await startBroker('-js=false'));
  await expect(store.blobs('b').list()).rejects.toMatchObject(createErrorMatcher('-js'));
});

it('fails if it cannot create the configured number of replicas', async () => {
  const store = await openStore('notes', await startBroker(), { replicas: 3 });
  await expect(store.blobs('b').list()).rejects.toMatchObject(createErrorMatcher('store.replicas'));
});

it("works with the documented permissions, which deny access to another service's buckets", async () => {
  const permissions = {
    publish: [
      '$KV.groundwork-notes.>',
      '$O.groundwork-notes.>',
      '$JS.API.INFO',
      '$JS.FC.OBJ_groundwork-notes.>',
      '$JS.API.STREAM.*.KV_groundwork-notes',
      '$JS.API.STREAM.MSG.*.KV_groundwork-notes',
      '$JS.API.STREAM.*.OBJ_groundwork-notes',
      '$JS.API.STREAM.MSG.GET.OBJ_groundwork-notes',
      '$JS.API.CONSUMER.*.OBJ_groundwork-notes.>',
    ],
    subscribe: ['_STORE.notes.>'],
  };
  const config = JSON.stringify({
    authorization: { users: [{ user: 'notes', password: 'test', permissions }] },
  });
  const file = path.join(createTempDirectory({ 'nats.conf': config }), 'nats.conf');
  const url = (await startBroker('-c', file)).replace('//', '//notes:test@');

  const notesStore = await openStore('notes', url);
  const bytes = Buffer.alloc(10_000_000, 1);
  await notesStore.blobs('b').put('k', 'ada', bytes);
  expect(bytes.equals(await notesStore.blobs('b').get('k'))).toBe(true);
  expect(await notesStore.blobs('b').delete('k')).toBe(true);
  expect(await notesStore.blobs('b').list()).toEqual([]);
  await expect((await openStore('other', url)).collection('c', z.string()).list()).rejects.toMatchObject(
    createErrorMatcher('permissions'),
  );
});
