import {
  deleteDiscovery,
  enrichDiscovery,
  getDiscovery,
  getPocBrief,
  listDiscoveries,
  planPoc,
  startDiscovery,
  updateDiscovery,
} from '@groundwork/discovery-enricher/contract';
import { createTempDirectory } from '@groundwork/testing';
import {
  acceptElicitation,
  CONTOSO,
  createSignedInCaller,
  startService,
  stopServices,
} from '../fixtures/service';

afterEach(stopServices);

it('keeps a discovery across a restart', async () => {
  const home = createTempDirectory();
  const { id } = (await (await startService({ home }))(startDiscovery, CONTOSO)).data;
  await stopServices();
  const call = await startService({ home });
  expect(id).toMatch(/^contoso-[\da-f]{6}$/);
  expect((await call(getDiscovery, { id })).data).toMatchObject({
    ...CONTOSO,
    stage: 'described',
    sourcesUsed: [],
  });
  expect((await call(listDiscoveries, {})).data).toMatchObject({ discoveries: [{ id }], total: 1 });
});

it.each([
  ['Müller & Söhne GmbH, Köln', /^muller-sohne-gmbh-/],
  ['株式会社', /^discovery-/],
  ['../../etc', /^etc-/],
])('derives the id from the company %s', async (company, id) => {
  const call = await startService();
  expect((await call(startDiscovery, { ...CONTOSO, company })).data).toMatchObject({
    company,
    id: expect.stringMatching(id),
  });
});

it('keeps the changes of two concurrent writers', async () => {
  const home = createTempDirectory();
  const [first, second] = [await startService({ home }), await startService({ home })];
  const { id } = (await first(startDiscovery, CONTOSO)).data;
  const added = Array.from({ length: 20 }, (_, index) => `Challenge ${index}`);
  await Promise.all([
    ...added.map((challenge, index) =>
      (index % 2 ? first : second)(updateDiscovery, { id, challenges: [challenge] }),
    ),
    second(updateDiscovery, { id, industry: 'grocery' }),
  ]);
  const { challenges, industry } = (await first(getDiscovery, { id })).data;
  expect(challenges.toSorted()).toEqual([...CONTOSO.challenges, ...added].sort());
  expect(industry).toBe('grocery');
});

it('adds an item once, and removes one by its text', async () => {
  const call = await startService();
  const { id } = (await call(startDiscovery, CONTOSO)).data;
  const update = (edit) => call(updateDiscovery, { id, ...edit });
  expect((await update({ challenges: ['orders  are guessed', ' ', 'Waste'] })).data.challenges).toEqual([
    'Orders are guessed',
    'Waste',
  ]);
  expect((await update({ remove: ['waste', 'Theft'] })).error.message).toContain('"Theft"');
  const { data } = await update({ remove: ['waste'], industry: '' });
  expect([data.challenges, data.industry]).toEqual([['Orders are guessed'], undefined]);
});

it.each([
  [{ company: ' ' }, 'VALIDATION_ERROR'],
  [{ company: 'x'.repeat(121) }, 'VALIDATION_ERROR'],
  [{ description: 'x'.repeat(100_001) }, 'TOO_LARGE'],
  [{ consent: true }, 'VALIDATION_ERROR'],
])('stores nothing for bad input (%#)', async (invalidFields, code) => {
  const call = await startService();
  expect((await call(startDiscovery, { ...CONTOSO, ...invalidFields })).error.code).toBe(code);
  expect((await call(listDiscoveries, {})).data.total).toBe(0);
});

it('suggests a similar id, but never one that the caller cannot access', async () => {
  const call = await startService();
  const caller = createSignedInCaller('owner');
  const { id } = (await call(startDiscovery, { ...CONTOSO, company: 'Acme Dental' }, { caller })).data;
  for (const input of ['acme', 'Acme Dental', `${id}x`]) {
    for (const tool of [getDiscovery, updateDiscovery])
      expect((await call(tool, { id: input }, { caller })).error.message).toContain(`Did you mean "${id}"?`);
    const { error } = await call(getDiscovery, { id: input }, { caller: createSignedInCaller('stranger') });
    expect(error.message).toBe(`There is no discovery "${input}".`);
  }
});

it('accepts a numeric rank as choice', async () => {
  const call = await startService();
  const { id } = (await call(startDiscovery, CONTOSO)).data;
  const ideas = [9, 1].map((n) => ({ title: `Worth ${n}`, feasibility: n, businessValue: n, humanValue: n }));
  expect((await call(planPoc, { id, ideas, choice: 2 })).data.choice.title).toBe('Worth 1');
});

it("deletes only with the user's consent", async () => {
  const call = await startService();
  const { id } = (await call(startDiscovery, CONTOSO)).data;
  for (const ask of [undefined, async () => ({ action: 'accept', content: { confirm: false } })])
    expect((await call(deleteDiscovery, { id }, { elicit: ask })).error.code).toBe('CONSENT_REQUIRED');
  expect((await call(deleteDiscovery, { id }, { elicit: acceptElicitation })).data).toEqual({ id });
  expect((await call(getDiscovery, { id })).error.code).toBe('DISCOVERY_NOT_FOUND');
});

it("hides another caller's discovery, unless a rule shares it", async () => {
  const call = await startService({
    config: { access: { rules: [{ roles: 'Team', discoveries: 'contoso-*' }] } },
  });
  const { id } = (await call(startDiscovery, CONTOSO, { caller: createSignedInCaller('owner') })).data;
  const unauthorized = { caller: createSignedInCaller('stranger'), elicit: acceptElicitation };
  for (const contract of [
    getDiscovery,
    updateDiscovery,
    enrichDiscovery,
    planPoc,
    getPocBrief,
    deleteDiscovery,
  ])
    expect((await call(contract, { id }, unauthorized)).error.code).toBe('DISCOVERY_NOT_FOUND');
  expect((await call(listDiscoveries, {}, unauthorized)).data.total).toBe(0);

  const colleague = { caller: createSignedInCaller('colleague', 'Team'), elicit: acceptElicitation };
  expect((await call(listDiscoveries, {}, colleague)).data.total).toBe(1);
  expect((await call(updateDiscovery, { id, constraints: ['No cloud'] }, colleague)).success).toBe(true);
  expect((await call(deleteDiscovery, { id }, colleague)).error.code).toBe('FORBIDDEN');
});
