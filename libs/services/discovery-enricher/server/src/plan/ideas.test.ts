import {
  getDiscovery,
  getPocBrief,
  planPoc,
  startDiscovery,
  updateDiscovery,
} from '@groundwork/discovery-enricher/contract';
import { CONTOSO, startService, stopServices } from '../fixtures/service';

afterEach(stopServices);

const createIdea = (title, feasibility, businessValue, humanValue) => ({
  title,
  feasibility,
  businessValue,
  humanValue,
});
const ideas = [createIdea('Easy', 10, 1, 1), createIdea('Valuable', 1, 10, 1), createIdea('Kind', 1, 1, 9)];

async function setUp() {
  const call = await startService();
  const { id } = (await call(startDiscovery, CONTOSO)).data;
  return { call, id, plan: (input) => call(planPoc, { id, ...input }) };
}

it('weighs feasibility 30%, business value 40% and human value 30%, and chooses the best', async () => {
  const { data } = await (await setUp()).plan({ ideas });
  expect(data.ideas.map(({ title, score }) => [title, score])).toEqual([
    ['Valuable', 4.6],
    ['Easy', 3.7],
    ['Kind', 3.4],
  ]);
  expect(data).toMatchObject({
    choice: { title: 'Valuable', reason: 'It had the highest score.' },
    stage: 'chosen',
  });
});

it('keeps a choice and its plan until another idea is chosen', async () => {
  const { call, id, plan } = await setUp();
  expect((await plan({ ideas, rankOnly: true })).data.stage).toBe('ideated');
  expect((await call(getPocBrief, { id })).error.suggestion).toContain('plan_poc');
  await plan({ choice: '3', reason: 'Staff asked for it', plan: { title: 'Rota' } });
  const { data } = await plan({ ideas: [createIdea('easy', 10, 10, 10)] });
  expect(data.ideas.map(({ title }) => title)).toEqual(['easy', 'Valuable', 'Kind']);
  expect(data).toMatchObject({
    choice: { title: 'Kind', reason: 'Staff asked for it' },
    plan: { title: 'Rota' },
  });
  expect((await plan({ choice: 'valuable' })).data.plan).toBeUndefined();
  expect((await call(updateDiscovery, { id, remove: ['Valuable'] })).data.stage).toBe('ideated');
});

it.each([
  [{}, 'NOT_CONFIGURED'],
  [{ ideas, choice: 'Other' }, 'VALIDATION_ERROR'],
  [{ ideas, choice: '0' }, 'VALIDATION_ERROR'],
  [{ ideas, choice: 'Easy', rankOnly: true }, 'VALIDATION_ERROR'],
  [{ ideas: [createIdea('Too good', 11, 1, 1)] }, 'VALIDATION_ERROR'],
])('changes nothing on bad input (%#)', async (input, code) => {
  const { call, id, plan } = await setUp();
  expect((await plan(input)).error.code).toBe(code);
  expect((await call(getDiscovery, { id })).data.ideas).toEqual([]);
});
