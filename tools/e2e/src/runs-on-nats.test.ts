import {
  CliHarness,
  connectClient,
  createTempDirectory,
  ScriptedModel,
  startNats,
  waitUntil,
} from '@groundwork/testing';
import { GOAL, HALF_RIGHT, RIGHT, SCAFFOLD, WRONG } from './fixtures/scripted-poc';

let groundwork, model, nats, client, owner;

const call = async (name, args) =>
  (await client.callTool({ name, arguments: { name: 'demo', ...args } })).structuredContent.data;
/** A replica applies its own `leaseSeconds` to other replicas' jobs, so the default never takes over a slow owner's run. */
const startReplica = (leaseSeconds = 3600) =>
  groundwork.startService('poc-runner', {
    GROUNDWORK_HOME: createTempDirectory({
      'config.yaml': JSON.stringify({ model: model.config, store: { leaseSeconds } }),
    }),
  });
const startSuccessor = () => startReplica(2);
const asked = (times) => waitUntil(() => expect(model.requests).toHaveLength(times));

beforeEach(async () => {
  [model, nats] = await Promise.all([ScriptedModel.start(SCAFFOLD, HALF_RIGHT), startNats()]);
  groundwork = new CliHarness({}, { NATS_URL: nats.url }).configure({ model: model.config });
  [owner, client] = await Promise.all([startReplica(), connectClient('2.x', groundwork)]);
});
afterEach(async () => {
  owner.child.kill('SIGCONT');
  await client.close();
  await groundwork.stopAll();
  await nats.stop();
  model.stop();
});

async function expectOneFinishedRun(id) {
  const { run, iterations } = await call('get_project_status');
  expect(run).toMatchObject({ id, status: 'success' });
  expect(iterations.map(({ number, summary }) => [number, summary])).toEqual([
    [1, 'Scaffold'],
    [2, 'Add'],
    [3, 'Double'],
  ]);
}

it('finishes a run on another replica after kill -9 of its own under load, and fails no read', async () => {
  model.script.push('silence', RIGHT);
  const command = groundwork.start(['project', 'run', 'demo', GOAL]);
  await asked(3);
  const { id } = await call('run_poc', { waitSeconds: 0 });
  await startReplica();

  const outcomes = [];
  const readers = Array.from({ length: 8 }, async () => {
    while (command.child.exitCode === null) {
      const { structuredContent } = await client.callTool({ name: 'list_projects', arguments: {} });
      outcomes.push(structuredContent.error?.message ?? 'success');
    }
  });
  await waitUntil(() => expect(outcomes.length).toBeGreaterThan(50));

  await owner.stop('SIGKILL');
  await startSuccessor();

  expect((await command.finished).exitCode).toBe(0);
  await Promise.all(readers);
  expect(new Set(outcomes)).toEqual(new Set(['success']));
  await expectOneFinishedRun(id);
});

it('lets a stalled replica write nothing once another has its run', async () => {
  let answerLate;
  model.script.push(() => new Promise((resolve) => (answerLate = resolve)), RIGHT);
  const { id } = await call('run_poc', { goal: GOAL, waitSeconds: 0 });
  await asked(3);

  owner.child.kill('SIGSTOP');
  answerLate(WRONG);
  const successor = await startSuccessor();
  await asked(4);
  owner.child.kill('SIGCONT');

  expect((await call('run_poc')).status).toBe('success');
  await Promise.all([owner.stop(), successor.stop()]);
  await startReplica();
  await expectOneFinishedRun(id);
});
