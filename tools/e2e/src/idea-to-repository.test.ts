import { readFileSync } from 'node:fs';
import path from 'node:path';
import {
  CliHarness,
  connectClient,
  FakeGitHub,
  FakeWebProvider,
  FakeWorkIq,
  runInTerminal,
  ScriptedModel,
  startNats,
} from '@groundwork/testing';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const PROBLEM = { company: 'Contoso', industry: 'retail', description: 'Fresh food is thrown away.' };
const IDEAS = [
  { title: 'Shelf cameras', feasibility: 2, businessValue: 8, humanValue: 5 },
  { title: 'Order forecast', feasibility: 8, businessValue: 9, humanValue: 7 },
];
const PLAN = { title: 'Forecast orders', acceptanceCriteria: ['It orders the mean of past sales'] };
const TEST = {
  path: 'test/order.test.js',
  content: `import assert from 'node:assert';
import test from 'node:test';
import { order } from '../src/order.js';
test('orders the mean', () => assert.equal(order([2, 4]), 3));`,
};
const code = (body) => ({ path: 'src/order.js', content: `export const order = (sales) => ${body};\n` });
const [WRONG, RIGHT] = [code('0'), code('sales.reduce((a, b) => a + b) / sales.length')];
/** Texts from the findings and from other private fields of a discovery, which must not reach a repository. */
const PRIVATE = /Osprey|Thursday|Kestrel|thrown away/;

let github, web, model, groundwork, broker, client;
async function install(env, config) {
  [github, model, web] = await Promise.all([
    FakeGitHub.start(),
    ScriptedModel.start(),
    FakeWebProvider.start([
      { title: 'Grocers cut waste', url: 'https://news.example/', text: 'By a fifth.' },
    ]),
  ]);
  groundwork = new CliHarness({}, { GITHUB_TOKEN: github.token, ...env }).configure({
    github: github.config,
    web: { provider: 'searxng', url: web.url },
    discovery: { workiq: { command: [new FakeWorkIq().command, 'mcp'] } },
    ...config?.(),
  });
}
afterEach(async () => {
  await client?.close();
  await groundwork.stopAll();
  await broker?.stop();
  for (const server of [github, web, model]) server.stop();
});

function expectPublished() {
  const git = (...args) => github.repositories.git('test-user/forecast', ...args);
  expect(git('show', 'main:src/order.js')).toBe(RIGHT.content.trim());
  expect(git('show', 'main:PLAN.md')).toMatch(
    /^# Forecast orders\n\nOrder forecast\n[^]*- It orders the mean/,
  );
  expect(git('log', '--patch', '--all')).not.toMatch(PRIVATE);
}

it.each([
  ['in one process', false, { sourcesUsed: ['web', 'workiq'], skipped: [] }],
  ['on NATS', true, { sourcesUsed: ['web'], skipped: [{ source: 'workiq', code: 'FORBIDDEN' }] }],
])('an agent goes from a problem to a repository %s', async (_side, onNats, enriched) => {
  broker = onNats ? await startNats() : undefined;
  await install(broker && { NATS_URL: broker.url });
  const services = ['discovery-enricher', 'context-enricher', 'poc-runner', 'github-adapter'];
  if (onNats) await Promise.all(services.map((name) => groundwork.startService(name)));
  client = await connectClient('1.x', groundwork, { elicitation: { form: {} } });
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: 'accept', content: { confirm: true } }));
  // The client now validates each result against its tool's output schema.
  await client.listTools();
  const call = async (name, input) => {
    const { data, error } = (await client.callTool({ name, arguments: input })).structuredContent;
    return data ?? error;
  };

  const { id } = await call('start_discovery', PROBLEM);
  const project = { name: 'forecast', discovery: id };
  expect(await call('enrich_discovery', { id, sources: ['web', 'workiq'] })).toMatchObject(enriched);
  expect(await call('create_project', project)).toMatchObject({ code: 'VALIDATION_ERROR' });
  await call('plan_poc', { id, ideas: IDEAS, reason: 'The Osprey team can do it', plan: PLAN });
  expect(await call('create_project', project)).toMatchObject({ template: 'node' });
  expect((await call('test_project', { name: 'forecast', files: [TEST, WRONG] })).status).toBe('failing');
  expect((await call('test_project', { name: 'forecast', files: [RIGHT] })).status).toBe('passing');
  expect((await call('publish_project', { name: 'forecast' })).url).toContain('test-user/forecast');
  expectPublished();
  expect(await call('get_discovery', { id })).toMatchObject({
    stage: 'scaffolded',
    project: { name: 'forecast' },
  });

  await call('plan_poc', { id, plan: { title: 'A Python FastAPI service' } });
  expect((await call('create_project', { name: 'second', discovery: id })).template).toBe('python');
});

it('a user and a model go the same way from the command line', async () => {
  await install({}, () => ({ model: model.config }));
  model.script.push(
    { answer: { ideas: IDEAS } },
    { answer: PLAN },
    { answer: { summary: 'Scaffold', files: [TEST, WRONG] } },
    { answer: { summary: 'Order the mean', files: [RIGHT] } },
  );
  const run = async (...args) => {
    const finished = await groundwork.run(args);
    expect(finished).toMatchObject({ exitCode: 0 });
    return finished.stdout.trim();
  };

  const id = await run(
    'discovery',
    'start',
    ...Object.entries(PROBLEM).flatMap(([flag, value]) => [`--${flag}`, value]),
  );
  const enrich = ['discovery', 'enrich', id, '--sources', 'web', '--sources', 'workiq'];
  expect((await runInTerminal(groundwork, enrich, [[/Ask Work IQ\?/, 'y']])).stdout).toMatch(
    /Grocers cut[^]*Osprey/,
  );
  expect(await run('discovery', 'plan', id)).toContain('Chosen: Order forecast');
  const twoPlans = await groundwork.run([
    'call',
    'run_poc',
    JSON.stringify({ name: 'x', discovery: id, plan: 'Other' }),
  ]);
  expect(twoPlans.stderr).toContain('provides its own plan');
  await run('project', 'run', 'forecast', '--discovery', id);
  await run('project', 'publish', 'forecast');
  expectPublished();
  expect(model.requests[2].text).toContain(PLAN.acceptanceCriteria[0]);
  expect(
    model.requests
      .slice(2)
      .map(({ text }) => text)
      .join(),
  ).not.toMatch(PRIVATE);

  await run('discovery', 'export', id);
  expect(readFileSync(path.join(groundwork.project, `${id}.md`), 'utf8')).toMatch(
    /## Proof of concept: forecast\n\n- Tests: passing[^]*test-user\/forecast[^]*\| Order the mean \|/,
  );
});
