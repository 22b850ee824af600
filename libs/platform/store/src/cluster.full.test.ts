import { randomBytes } from 'node:crypto';
import { loadSettings } from '@groundwork/config';
import { createLogger } from '@groundwork/telemetry';
import {
  cleanUpAfterEach,
  createTempDirectory,
  startNatsCluster,
  startTypeScript,
  waitUntil,
} from '@groundwork/testing';
import { connect } from 'nats';
import * as z from 'zod';
import { Store } from './store';

const RECOVERY_MS = 60_000;
const cleanUp = cleanUpAfterEach();

it('neither loses nor duplicates a write when the leader of each bucket in a three-node cluster is killed', async () => {
  const cluster = await startNatsCluster();
  cleanUp(() => cluster.stop());
  const env = {
    GROUNDWORK_HOME: createTempDirectory(),
    NATS_URL: cluster.url,
    SERVICE: 'notes',
    TASK: 'append',
  };
  const store = new Store('notes', await loadSettings({}, env), createLogger('silent'));
  const observer = await connect({ servers: cluster.url.split(','), maxReconnectAttempts: -1 });
  cleanUp(() => Promise.all([store.close(), observer.close()]));
  const blobs = store.blobs('bundles');
  const bundle = randomBytes(10_000_000);
  await blobs.put('first', 'ada', bundle);

  const writers = ['a', 'b', 'c'].map((NAME) =>
    startTypeScript(new URL('fixtures/store-user.ts', import.meta.url), { ...env, NAME }),
  );
  const stopWriters = () => Promise.all(writers.map((writer) => writer.stop('SIGKILL')));
  cleanUp(stopWriters);
  const getAcknowledgedNotes = (writer) => writer.stdout.split('\n').slice(0, -1);
  const waitForWriterProgress = () =>
    Promise.all(
      writers.map((writer) => {
        const target = getAcknowledgedNotes(writer).length + 20;
        return waitUntil(
          () => expect(getAcknowledgedNotes(writer).length).toBeGreaterThan(target),
          RECOVERY_MS,
        );
      }),
    );

  for (const stream of ['KV_groundwork-notes', 'OBJ_groundwork-notes']) {
    await waitForWriterProgress();
    const leader = await waitUntil(async () => {
      const { cluster: group } = await (await observer.jetstreamManager()).streams.info(stream);
      expect(group.replicas).toMatchObject([{ current: true }, { current: true }]);
      return group.leader;
    }, RECOVERY_MS);
    await cluster.kill(leader);
    await Promise.all([waitForWriterProgress(), blobs.put(stream, 'ada', bundle)]);
    for (const key of ['first', stream]) expect(bundle.equals(await blobs.get(key))).toBe(true);
    await cluster.revive(leader);
  }

  await stopWriters();
  const { value } = await store.collection('notes', z.array(z.string())).get('k');
  const storedNotes = new Set(value);
  expect(writers.flatMap(getAcknowledgedNotes).filter((note) => !storedNotes.has(note))).toEqual([]);
  expect(storedNotes.size).toBe(value.length);
}, 300_000);
