import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createRequestContext } from '@groundwork/calls';
import { loadSettings } from '@groundwork/config';
import { createLogger } from '@groundwork/telemetry';
import { createTempDirectory, startNats, waitUntil } from '@groundwork/testing';
import * as z from 'zod';
import { Store } from './store';

const log = createLogger('silent');
const origin = createRequestContext({ id: 'ada', local: false }, 'mcp');
const Numbers = z.array(z.number());

describe.each([
  ['SQLite', () => Promise.resolve(undefined)],
  ['JetStream', startNats],
])('the store on %s', (_backend, startBroker) => {
  let broker, settings, service, stores;
  let count = 0;
  /** Each call opens the store as a separate process of the same service would. */
  const openStore = (config = {}, name = service) => {
    stores.push(new Store(name, { ...settings, store: { ...settings.store, ...config } }, log));
    return stores.at(-1);
  };
  beforeAll(async () => {
    broker = await startBroker();
    settings = await loadSettings({}, { GROUNDWORK_HOME: createTempDirectory(), NATS_URL: broker?.url });
  });
  beforeEach(() => {
    service = `service-${++count}`;
    stores = [];
  });
  afterEach(() => Promise.all(stores.map((store) => store.close())));
  afterAll(() => broker?.stop());

  describe('records', () => {
    it('are created once, by exactly one of several writers', async () => {
      const createdRecords = await Promise.all(
        [1, 2, 3].map((n) => openStore().collection('lists', Numbers).create('k', 'ada', [n])),
      );
      expect(createdRecords.filter(Boolean)).toEqual([
        await openStore().collection('lists', Numbers).get('k'),
      ]);
    });

    it('accept any string as a key or a value', async () => {
      const keys = [
        '',
        'a',
        'A',
        'a\0b',
        'a.*.>',
        '../x',
        'é',
        'e\u0301',
        '\ud800',
        '\ud801',
        'x'.repeat(20_000),
      ];
      const texts = openStore().collection('texts', z.string());
      for (const key of keys) await texts.create(key, 'ada', key);
      expect((await texts.list()).map(({ key, value }) => [key, value])).toEqual(
        keys.toSorted().map((key) => [key, key]),
      );
    });

    it('reject a stale write or delete, even after the key was deleted and recreated', async () => {
      const lists = openStore().collection('lists', Numbers);
      const first = await lists.create('k', 'ada', [1]);
      expect([await lists.delete('k'), await lists.delete('k')]).toEqual([true, false]);
      expect(await lists.replace(first, [2])).toBeUndefined();
      expect(await lists.update('k', () => [2])).toBeUndefined();
      expect(await lists.list()).toEqual([]);
      const second = await lists.create('k', 'bo', [1]);
      expect(await lists.replace(first, [2])).toBeUndefined();
      expect(await lists.delete('k', first.revision)).toBe(false);
      expect(await lists.replace(second, [3])).toMatchObject({ owner: 'bo', value: [3] });
    });

    it('lose no update when writers conflict', async () => {
      const writers = [openStore(), openStore()].map((store) => store.collection('lists', Numbers));
      await writers[0].create('k', 'ada', []);
      const expectedValues = Array.from({ length: 30 }, (_, n) => n);
      await Promise.all(expectedValues.map((n) => writers[n % 2].update('k', (list) => [...list, n])));
      expect((await writers[0].get('k')).value.sort((a, b) => a - b)).toEqual(expectedValues);
    });

    it('are listed by collection, service and owner', async () => {
      const lists = openStore().collection('lists', Numbers);
      for (let n = 0; n < 120; n++) await lists.create(`k${n}`, n % 3 ? 'ada' : 'bo', [n]);
      await openStore().collection('lists-2', Numbers).create('other', 'bo', []);
      expect(await lists.list()).toHaveLength(120);
      expect(await lists.list({ owner: 'bo' })).toHaveLength(40);
      expect(await openStore({}, 'another').collection('lists', Numbers).list()).toEqual([]);
    });

    it('are validated on write and on read, and a corrupt record is omitted from a list', async () => {
      const lists = openStore().collection('lists', Numbers);
      await expect(lists.create('k', 'ada', ['one'])).rejects.toThrow();
      await lists.create('good', 'ada', []);
      await openStore().collection('lists', z.string()).create('bad', 'ada', 'text');
      await expect(lists.get('bad')).rejects.toMatchObject({ suggestion: expect.stringContaining('backup') });
      expect(await lists.list()).toMatchObject([{ key: 'good' }]);
      expect(await lists.delete('bad')).toBe(true);
    });

    it('are accepted up to store.recordBytes, and rejected above it', async () => {
      const texts = openStore().collection('texts', z.string());
      await texts.create('k', 'ada', 'x'.repeat(999_900));
      expect((await texts.get('k')).value).toHaveLength(999_900);
      await expect(texts.update('k', () => 'é'.repeat(500_000))).rejects.toMatchObject({
        code: 'TOO_LARGE',
        suggestion: expect.stringContaining('store.recordBytes'),
      });
    });
  });

  describe('blobs', () => {
    it.each([0, 1, 20_000_000])('round-trip %d bytes', async (size) => {
      const bytes = randomBytes(size);
      await openStore().blobs('bundles').put('a/b', 'ada', bytes);
      const blobs = openStore().blobs('bundles');
      expect(bytes.equals(await blobs.get('a/b'))).toBe(true);
      expect(await blobs.list()).toEqual([{ key: 'a/b', owner: 'ada', size }]);
      expect([await blobs.delete('a/b'), await blobs.delete('a/b')]).toEqual([true, false]);
      expect(await blobs.get('a/b')).toBeUndefined();
    });

    it('are read atomically during concurrent replacement', async () => {
      const [writer, reader] = [openStore().blobs('bundles'), openStore().blobs('bundles')];
      const createVersion = (n) => Buffer.alloc(2_500_000, n);
      await writer.put('k', 'ada', createVersion(0));
      let isWriting = true;
      const writes = Promise.all([1, 2, 3].map((n) => writer.put('k', 'ada', createVersion(n)))).finally(
        () => (isWriting = false),
      );
      while (isWriting) {
        const bytes = await reader.get('k');
        expect(createVersion(bytes[0]).equals(bytes)).toBe(true);
      }
      await writes;
    });

    it('are rejected above store.blobBytes', async () => {
      const blobs = openStore({ blobBytes: 3 }).blobs('bundles');
      await expect(blobs.put('k', 'ada', randomBytes(4))).rejects.toMatchObject({ code: 'TOO_LARGE' });
    });
  });

  describe('jobs', () => {
    const createQueue = (store, work, options = {}) =>
      store.jobs('runs', { state: z.number(), work, ...options });
    const waitForAbort = (job) => job.signal.aborted || once(job.signal, 'abort');
    const waitUntilEmpty = (jobs) => waitUntil(async () => expect(await jobs.list()).toEqual([]));

    it('run once per key, can be followed from another process, and are removed on completion', async () => {
      let finish;
      const finished = new Promise((resolve) => (finish = resolve));
      const jobs = createQueue(openStore(), (job) => job.save(job.state + 1).then(() => finished));
      const otherQueue = createQueue(openStore(), waitForAbort);
      expect([await jobs.start('k', origin, 0), await otherQueue.start('k', origin, 5)]).toEqual([
        true,
        false,
      ]);
      expect(await otherQueue.resume('k')).toBe(false);
      expect(await otherQueue.countByStatus()).toEqual({ queued: 0, running: 1, interrupted: 0 });
      let last;
      for await (last of otherQueue.follow('k')) if (last.state === 1) finish();
      expect(last).toEqual({ key: 'k', owner: 'ada', status: 'running', state: 1, attempt: 1 });
      expect(await jobs.start('k', origin, 0)).toBe(true);
    });

    it('are cancelled from another process, and can record the cancellation', async () => {
      const store = openStore();
      const results = store.collection('results', z.string());
      await results.create('k', 'ada', '');
      const jobs = createQueue(store, async (job) => {
        await waitForAbort(job);
        await job.update(results, 'k', () => `${job.cancelled} ${job.signal.reason.code}`);
      });
      await jobs.start('k', origin, 0);
      expect(await createQueue(openStore(), waitForAbort).cancel('k')).toBe(true);
      await waitUntilEmpty(jobs);
      expect((await results.get('k')).value).toBe('true CANCELLED');
      expect(await jobs.cancel('k')).toBe(false);
    });

    it('survive a shutdown, and resume on request with SQLite and automatically on NATS', async () => {
      const first = openStore();
      const jobs = createQueue(first, (job) => job.save(7).then(() => waitForAbort(job)));
      await jobs.start('k', origin, 0);
      await waitUntil(async () => expect((await jobs.get('k')).state).toBe(7));
      await first.close();
      const attempts = [];
      const nextQueue = createQueue(
        openStore(),
        async (job) => void attempts.push([job.state, job.attempt, job.origin]),
      );
      if (!broker) {
        expect(await nextQueue.get('k')).toMatchObject({ status: 'interrupted' });
        expect(await nextQueue.resume('k')).toBe(true);
      }
      await waitUntilEmpty(nextQueue);
      expect(attempts).toEqual([[7, 2, origin]]);
    });

    it('are queued on NATS when a replica is at capacity, and start immediately with SQLite', async () => {
      const jobs = createQueue(openStore({ leaseSeconds: 2 }), waitForAbort, { concurrency: 1 });
      await Promise.all([jobs.start('a', origin, 0), jobs.start('b', origin, 0)]);
      expect(await jobs.countByStatus()).toMatchObject(
        broker ? { running: 1, queued: 1 } : { running: 2, queued: 0 },
      );
      await jobs.cancel('a');
      await waitUntil(async () => expect(await jobs.list()).toMatchObject([{ key: 'b', status: 'running' }]));
    });

    it('reject a write that stalled after its lease was checked', async () => {
      const first = openStore();
      const results = first.collection('results', z.string());
      await results.create('k', 'ada', 'before');
      let resumeWrite, outcome;
      const jobs = createQueue(first, async (job) => {
        const replace = results.replace.bind(results);
        results.replace = (...write) =>
          new Promise((resolve) => (resumeWrite = () => resolve(replace(...write))));
        outcome = job.update(results, 'k', () => 'late').catch(({ code }) => code);
        await waitForAbort(job);
      });
      await jobs.start('k', origin, 0);
      await waitUntil(() => expect(resumeWrite).toBeDefined());
      await first.stopJobs();
      const nextQueue = createQueue(openStore({ leaseSeconds: 1 }), async () => undefined);
      await nextQueue.resume('k');
      await waitUntilEmpty(nextQueue);
      resumeWrite();
      expect(await outcome).toBe('SERVICE_UNAVAILABLE');
      expect((await results.get('k')).value).toBe('before');
    });

    it('are interrupted after repeated failures, and can then be cancelled', async () => {
      const attempts = [];
      const jobs = createQueue(openStore({ leaseSeconds: 1 }), async (job) => {
        attempts.push(job.cancelled);
        throw new Error('Broken');
      });
      await jobs.start('k', origin, 0);
      await waitUntil(async () => expect((await jobs.countByStatus()).interrupted).toBe(1));
      await jobs.cancel('k');
      await waitUntilEmpty(jobs);
      expect(attempts).toEqual(broker ? [false, false, false, true] : [false, true]);
    });
  });
});
