import { readdirSync, readFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import path from 'node:path';
import { createRequestContext, LOCAL_USER } from '@groundwork/calls';
import {
  enrichDiscovery,
  getDiscovery,
  getPocBrief,
  planPoc,
  startDiscovery,
  updateDiscovery,
} from '@groundwork/discovery-enricher/contract';
import { createTempDirectory, FakeWorkIq, isRunning, startNats, waitUntil } from '@groundwork/testing';
import { acceptElicitation, CONTOSO, startService, stopServices } from '../fixtures/service';

afterEach(stopServices);

const search = () => [{ title: 'News', url: 'https://news.example/', snippet: '' }];
const httpRequest = { caller: { id: 'token', local: false }, elicit: acceptElicitation };
const mcpRequest = { origin: createRequestContext(LOCAL_USER, 'mcp'), elicit: acceptElicitation };

async function setUp(behaviour, { env, discovery } = {}) {
  const workIq = new FakeWorkIq(behaviour);
  const service = {
    home: createTempDirectory(),
    env: { PATH: workIq.directory, ...env },
    config: { discovery },
    search,
  };
  const call = await startService(service);
  const { id } = (await call(startDiscovery, CONTOSO)).data;
  const enrich = (request, sources = ['workiq']) => call(enrichDiscovery, { id, sources }, request);
  const fetchDiscovery = async (request) => (await call(getDiscovery, { id }, request)).data;
  const listToolCalls = () => workIq.journal.filter(({ tool }) => tool);
  const waitForAnswers = (count) =>
    waitUntil(async () =>
      expect(Object.keys((await fetchDiscovery()).enrichment.workiq)).toHaveLength(count),
    );
  return {
    workIq,
    service,
    call,
    id,
    enrich,
    get: fetchDiscovery,
    questions: listToolCalls,
    answered: waitForAnswers,
  };
}

describe('without consent', () => {
  it.each([
    ['a client that cannot ask', undefined],
    ['a rejection', async () => ({ action: 'decline' }), 'no need to ask again'],
    ['a closed form', async () => ({ action: 'cancel' })],
    [
      'a form sent with its default',
      async () => ({ action: 'accept', content: { confirm: false } }),
      'no need to ask again',
    ],
    ['an empty form', async () => ({ action: 'accept', content: {} })],
  ])('does not start Work IQ after %s', async (...[, ask, suggestion]) => {
    const { workIq, id, enrich } = await setUp();
    expect((await enrich({ elicit: ask })).error).toMatchObject({
      code: 'CONSENT_REQUIRED',
      suggestion: expect.stringContaining(suggestion ?? `groundwork discovery enrich ${id} --sources workiq`),
    });
    const { data } = await enrich({ elicit: ask }, ['web', 'workiq']);
    expect(data).toMatchObject({
      sourcesUsed: ['web'],
      skipped: [{ source: 'workiq', code: 'CONSENT_REQUIRED' }],
    });
    expect([data.consent, workIq.journal]).toEqual([undefined, []]);
  });

  it('rejects a remote caller, and every caller on NATS, before requesting consent', async () => {
    const local = await setUp();
    expect((await local.enrich(httpRequest)).error.code).toBe('FORBIDDEN');
    const nats = await startNats();
    const cluster = await setUp({}, { env: { NATS_URL: nats.url } });
    const response = await cluster.enrich({ elicit: acceptElicitation });
    await stopServices();
    await nats.stop();
    expect(response.error.code).toBe('FORBIDDEN');
    expect([...local.workIq.journal, ...cluster.workIq.journal]).toEqual([]);
  });
});

it.each(['ask', 'ask_work_iq'])('with consent, calls %s and nothing else', async (tool) => {
  const {
    workIq,
    call,
    enrich,
    get: fetchDiscovery,
    questions: listToolCalls,
  } = await setUp({ tool }, { env: { GITHUB_TOKEN: 'ghp_x' } });
  const progress = [];
  const { data } = await enrich({ elicit: acceptElicitation, onProgress: (step) => progress.push(step) });
  expect(data).toMatchObject({
    consent: { by: userInfo().username, at: expect.any(String) },
    sourcesUsed: ['workiq'],
    skipped: [],
    enrichment: {
      workiq: {
        teamExpertise: { answer: expect.stringContaining('Osprey') },
        collaborationPatterns: { answer: expect.stringContaining('Thursday') },
        documentationGaps: { answer: expect.stringContaining('Kestrel') },
      },
    },
  });
  expect(progress[0]).toMatchObject({ progress: 0, total: 3 });
  expect(listToolCalls().map((entry) => entry.tool)).toEqual([tool, tool, tool]);
  expect(JSON.stringify(workIq.journal)).not.toMatch(/ghp_x|Orders are guessed/);
  expect(workIq.journal[0].args).toEqual(['mcp']);
  expect(isRunning(workIq.journal[0].pid)).toBe(false);
  expect(JSON.stringify(await fetchDiscovery(httpRequest))).not.toContain('Osprey');

  const other = (await call(startDiscovery, CONTOSO)).data;
  expect((await call(enrichDiscovery, { id: other.id, sources: ['workiq'] })).error.code).toBe(
    'CONSENT_REQUIRED',
  );
});

it.each([
  [
    { refuse: { about: '', text: 'You must accept the EULA: call accept_eula.' } },
    { code: 'NOT_CONFIGURED' },
    [],
  ],
  [
    { refuse: { about: 'together', text: '{"error":"Throttled","retryAfterSeconds":30}' } },
    { code: 'RATE_LIMITED', topic: 'collaborationPatterns', suggestion: 'Try again in 30 s.' },
    ['workiq'],
  ],
  [
    { refuse: { about: '', text: 'Before you ask, call accept_eula.', isError: false } },
    { code: 'NOT_CONFIGURED' },
    [],
  ],
  [{ refuse: { about: '', text: '{"retryAfterSeconds":30}', isError: false } }, { code: 'RATE_LIMITED' }, []],
])('reports the skipped source and the reason (%#)', async (behaviour, reason, sourcesUsed) => {
  const { enrich, questions: listToolCalls } = await setUp(behaviour);
  expect((await enrich({ elicit: acceptElicitation })).data).toMatchObject({
    skipped: [reason],
    sourcesUsed,
  });
  expect(listToolCalls().map(({ tool }) => tool)).toEqual(['ask', 'ask', 'ask']);
});

it.each([
  [{ command: ['no-such-program'] }, 'NOT_CONFIGURED'],
  [{ timeoutSeconds: 0.2 }, 'TIMEOUT'],
])('returns the web findings when Work IQ fails with %j', async (workiq, code) => {
  const { enrich } = await setUp({ hold: '' }, { discovery: { workiq } });
  expect((await enrich({ elicit: acceptElicitation }, ['workiq', 'web'])).data).toMatchObject({
    sourcesUsed: ['web'],
    skipped: [{ code }],
  });
});

it.each(['no-such-program', '/no/such/program'])(
  'requests no consent when the executable %s is missing',
  async (program) => {
    const { enrich, get: fetchDiscovery } = await setUp(
      {},
      { discovery: { workiq: { command: [program] } } },
    );
    const elicitations = [];
    const ask = (question) => (elicitations.push(question), acceptElicitation());
    expect((await enrich({ elicit: ask })).error.code).toBe('NOT_CONFIGURED');
    expect(elicitations).toEqual([]);
    expect((await fetchDiscovery()).consent).toBeUndefined();
  },
);

it('shows the subject to the user, and requests consent again after it changes', async () => {
  const { call, id, enrich, questions: listToolCalls } = await setUp();
  const messages = [];
  await enrich({ elicit: (question) => (messages.push(question.message), acceptElicitation()) });
  expect(messages).toEqual([expect.stringContaining(CONTOSO.description)]);
  await call(updateDiscovery, { id, description: 'Salaries' });
  expect((await enrich()).error.code).toBe('CONSENT_REQUIRED');
  expect(listToolCalls()).toHaveLength(3);
});

it('reports a running job to an MCP client, and resumes the pending query after a restart', async () => {
  const {
    workIq,
    service,
    id,
    enrich,
    questions: listToolCalls,
    answered: waitForAnswers,
  } = await setUp({ hold: 'together' }, { discovery: { waitSeconds: 0.05 } });
  expect((await enrich(mcpRequest)).data.workIqJob).toBe('running');
  await waitForAnswers(2);
  await enrich(mcpRequest);
  await stopServices();
  workIq.behave({});
  const call = await startService(service);
  expect((await call(getDiscovery, { id })).data.workIqJob).toBe('interrupted');
  const { data } = await call(enrichDiscovery, { id, sources: ['workiq'] });
  expect([Object.keys(data.enrichment.workiq).length, data.workIqJob, listToolCalls().length]).toEqual([
    3,
    undefined,
    4,
  ]);
});

it('on withdrawal, stops the job and leaves no finding on the disk', async () => {
  const {
    workIq,
    service,
    call,
    id,
    enrich,
    get: fetchDiscovery,
    answered: waitForAnswers,
  } = await setUp({ hold: 'together' });
  const enriching = enrich({ elicit: acceptElicitation }, ['web', 'workiq']);
  await waitForAnswers(2);
  await call(updateDiscovery, { id, withdrawConsent: true });
  workIq.behave({});
  await enriching;
  const { consent, enrichment, sourcesUsed, skipped, workIqJob } = await fetchDiscovery();
  expect([consent, enrichment.workiq, sourcesUsed, skipped, workIqJob]).toEqual([
    undefined,
    undefined,
    ['web'],
    [],
    undefined,
  ]);
  expect((await enrich()).error.code).toBe('CONSENT_REQUIRED');
  await stopServices();
  const store = path.join(service.home, 'store');
  const bytes = readdirSync(store)
    .map((file) => readFileSync(path.join(store, file), 'latin1'))
    .join('');
  expect([bytes.includes('Orders are guessed'), /Osprey|Kestrel|Thursday/.test(bytes)]).toEqual([
    true,
    false,
  ]);
});

it('excludes the findings from the PoC brief', async () => {
  const { call, id, enrich } = await setUp();
  await enrich({ elicit: acceptElicitation });
  const idea = { title: 'Forecast', feasibility: 5, businessValue: 5, humanValue: 5 };
  for (const [contract, input] of [
    [planPoc, { ideas: [{ ...idea, description: 'Since two Engineers of the *Osprey* team built one.' }] }],
    [planPoc, { ideas: [idea], plan: { title: 'Plan', milestones: ['Ask <osprey@contoso.example>'] } }],
    [updateDiscovery, { constraints: ['The runbook for the nightly stock export is stale'] }],
  ])
    expect((await call(contract, { id, ...input })).error.code).toBe('FORBIDDEN');
  await call(planPoc, { id, ideas: [idea], reason: 'The Osprey team can do it' });
  expect((await call(getPocBrief, { id })).data).toEqual({ goal: 'Forecast', constraints: [] });
});
