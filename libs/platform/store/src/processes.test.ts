import { once } from 'node:events';
import { loadSettings } from '@groundwork/config';
import { createLogger } from '@groundwork/telemetry';
import { createTempDirectory, startNats, startTypeScript, waitUntil } from '@groundwork/testing';
import * as z from 'zod';
import { Store } from './store';

describe.each([
  ['SQLite', () => Promise.resolve(undefined)],
  ['JetStream', startNats],
])('processes that share a store on %s', (_backend, startBroker) => {
  let broker, env, store, notes, processes;
  let count = 0;
  const startProcess = (extraEnv) => {
    processes.push(
      startTypeScript(new URL('fixtures/store-user.ts', import.meta.url), { ...env, ...extraEnv }),
    );
    return processes.at(-1);
  };
  beforeAll(async () => (broker = await startBroker()));
  beforeEach(async () => {
    env = { GROUNDWORK_HOME: createTempDirectory(), NATS_URL: broker?.url, SERVICE: `service-${++count}` };
    const settings = await loadSettings({}, env);
    store = new Store(
      env.SERVICE,
      { ...settings, store: { ...settings.store, leaseSeconds: 1 } },
      createLogger('silent'),
    );
    notes = store.collection('notes', z.array(z.string()));
    processes = [];
  });
  afterEach(() => Promise.all([store.close(), ...processes.map((child) => child.stop('SIGKILL'))]));
  afterAll(() => broker?.stop());

  /** Acquires the job from its unresponsive holder, and keeps running it. */
  async function takeOverJob() {
    const resumed = [];
    const jobs = store.jobs('runs', {
      state: z.number(),
      async work(job) {
        resumed.push([job.state, job.attempt]);
        if (!job.signal.aborted) await once(job.signal, 'abort');
      },
    });
    if (!broker) await waitUntil(async () => expect(await jobs.resume('k')).toBe(true));
    await waitUntil(() => expect(resumed).toEqual([[1, 2]]));
    return jobs;
  }

  it('neither lose nor duplicate an acknowledged write when concurrent writers are killed', async () => {
    const writers = ['a', 'b', 'c'].map((NAME) => startProcess({ TASK: 'append', NAME }));
    const results = await Promise.all(
      writers.map((writer) => writer.printed(/-40\n/).then(() => writer.stop('SIGKILL'))),
    );
    const { value } = await notes.get('k');
    expect(results.map(({ stderr }) => stderr)).toEqual(['', '', '']);
    expect(value).toEqual(expect.arrayContaining(results.flatMap(({ stdout }) => stdout.trim().split('\n'))));
    expect(new Set(value).size).toBe(value.length);
  });

  it('resume the job of a killed process from its last saved state', async () => {
    const holder = startProcess({ TASK: 'job' });
    await holder.printed(/saved/);
    await holder.stop('SIGKILL');
    expect(await (await takeOverJob()).get('k')).toMatchObject({ status: 'running', owner: 'local' });
  });

  it('reject the writes of a suspended process that lost its lease', async () => {
    const holder = startProcess({ TASK: 'job' });
    await holder.printed(/saved/);
    holder.child.kill('SIGSTOP');
    const jobs = await takeOverJob();
    holder.child.stdin.write('go on');
    holder.child.kill('SIGCONT');
    expect(await holder.printed(/late writes: (.*)\n/)).toBe('rejected,rejected; aborted: true');
    expect((await notes.get('k')).value).toEqual([]);
    expect(await jobs.get('k')).toMatchObject({ state: 1 });
  });
});
