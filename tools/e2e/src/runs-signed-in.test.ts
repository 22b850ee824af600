import {
  CliHarness,
  connectClient,
  FakeEntra,
  FakeWebProvider,
  ScriptedModel,
  StdioUpstream,
  waitUntil,
} from '@groundwork/testing';
import { GOAL, RIGHT, SCAFFOLD, WRONG } from './fixtures/scripted-poc';
import { call } from './gateway-calls';

const groundwork = new CliHarness();
let entra, model, web, ada, bob;

beforeAll(async () => {
  [entra, model, web] = await Promise.all([
    FakeEntra.start(),
    ScriptedModel.start(),
    FakeWebProvider.start([]),
  ]);
  groundwork.behindGateway({ docs: new StdioUpstream().entry }).configure({
    model: model.config,
    runs: { tools: ['docs_*'] },
    web: { provider: 'searxng', url: web.url },
    access: {
      runsAtOnce: 1,
      rules: [
        { everyone: true, tools: ['run_poc', 'cancel_run', 'create_project', 'list_projects', 'docs_echo'] },
      ],
    },
  });
  const { url } = await groundwork.serve([], entra.env());
  [ada, bob] = await Promise.all(
    ['ada', 'bob'].map((user) => connectClient('2.x', { url, token: entra.mint({ user }) })),
  );
});
afterAll(async () => {
  await Promise.all([ada.close(), bob.close()]);
  await groundwork.stopAll();
  for (const server of [entra, model, web]) server.stop();
});

it("uses only the tools and the research that its caller's rules allow", async () => {
  model.script.push(SCAFFOLD, WRONG, WRONG, RIGHT);
  expect((await call(ada, 'run_poc', { name: 'ruled', goal: GOAL })).data.status).toBe('success');
  expect(model.requests[0].tools).toEqual(['docs_echo']);
  expect(web.requests).toEqual([]);
});

it('needs the right to publish before it starts', async () => {
  const { error } = await call(ada, 'run_poc', { name: 'public', goal: GOAL, publish: true });
  expect(error).toMatchObject({ code: 'FORBIDDEN', message: expect.stringContaining('publish_project') });
  expect((await call(ada, 'run_poc', { name: 'public' })).error.code).toBe('PROJECT_NOT_FOUND');
});

it("limits a caller's concurrent runs, and keeps them from others", async () => {
  const start = (client, name) => call(client, 'run_poc', { name, goal: GOAL, waitSeconds: 0 });
  model.script.push(...Array(3).fill('silence'));
  await start(ada, 'first');
  await waitUntil(() => expect(model.script).toHaveLength(2));

  expect((await start(ada, 'second')).error).toMatchObject({
    code: 'RATE_LIMITED',
    details: { retryAfterSeconds: 60 },
  });
  expect((await call(ada, 'list_projects')).data.projects.map(({ name }) => name)).not.toContain('second');
  expect((await start(ada, 'first')).data.status).toBe('running');
  expect((await call(bob, 'cancel_run', { name: 'first' })).error.code).toBe('PROJECT_NOT_FOUND');
  expect((await start(bob, 'second')).data.status).toBe('running');

  await call(ada, 'cancel_run', { name: 'first' });
  expect((await start(ada, 'second')).data.status).toBe('running');
});
