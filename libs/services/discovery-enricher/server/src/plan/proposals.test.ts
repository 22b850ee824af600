import {
  enrichDiscovery,
  getDiscovery,
  planPoc,
  startDiscovery,
} from '@groundwork/discovery-enricher/contract';
import { FakeWorkIq, ScriptedModel } from '@groundwork/testing';
import { acceptElicitation, CONTOSO, startService, stopServices } from '../fixtures/service';

const createIdea = (title, score) => ({ title, feasibility: score, businessValue: score, humanValue: score });
const ideas = [createIdea('Rota', 4), createIdea('Forecast', 8)];
const plan = { title: 'Forecast orders', acceptanceCriteria: ['It orders the mean'] };
const search = () => [{ title: 'Grocers cut waste', url: 'https://news.example/', snippet: '' }];

let model, call, id;
beforeEach(async () => {
  model = await ScriptedModel.start();
  call = await startService({
    config: { model: model.config },
    env: { PATH: new FakeWorkIq().directory },
    search,
  });
  ({ id } = (await call(startDiscovery, CONTOSO)).data);
});
afterEach(() => (model.stop(), stopServices()));

it('has the model propose and plan from the problem and the web, never from Work IQ', async () => {
  const enriched = await call(
    enrichDiscovery,
    { id, sources: ['web', 'workiq'] },
    { elicit: acceptElicitation },
  );
  expect(enriched.data.sourcesUsed).toEqual(['web', 'workiq']);
  model.script.push({ answer: { ideas } }, { answer: plan });
  const { data } = await call(planPoc, { id, reason: 'The Osprey team knows how' });
  expect(data).toMatchObject({ ideas: [{ score: 8 }, { score: 4 }], choice: { title: 'Forecast' }, plan });
  for (const { text } of model.requests) {
    expect(text).toMatch(/Orders are guessed[^]*Grocers cut waste/);
    expect(text).not.toMatch(/Osprey|Thursday|Kestrel/);
  }
});

it('does not call the model for ideas or a plan that the caller provided', async () => {
  await call(planPoc, { id, ideas, rankOnly: true });
  await call(planPoc, { id, plan });
  expect((await call(planPoc, { id })).data.plan).toMatchObject(plan);
  expect(model.requests).toEqual([]);
});

it('keeps the ideas and the choice when the model fails', async () => {
  model.script.push({ answer: { ideas } }, { status: 401 });
  expect((await call(planPoc, { id })).error.message).toContain('the choice are stored');
  expect((await call(getDiscovery, { id })).data.stage).toBe('chosen');
});

it('drops a draft for an idea that is no longer the choice', async () => {
  model.script.push(async () => {
    await call(planPoc, { id, choice: 'Rota', plan: { title: 'Mine' } });
    return { answer: plan };
  });
  expect((await call(planPoc, { id, ideas })).data).toMatchObject({
    choice: { title: 'Rota' },
    plan: { title: 'Mine' },
  });
});
