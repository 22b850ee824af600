import { GroundworkError } from '@groundwork/contracts';
import { enrichDiscovery, getDiscovery, startDiscovery } from '@groundwork/discovery-enricher/contract';
import { waitUntil } from '@groundwork/testing';
import { CONTOSO, startService, stopServices } from '../fixtures/service';

afterEach(stopServices);

const createPage = (url, title = url) => ({ title, url, snippet: 'Text' });
const createPages = ({ query }, length) =>
  Array.from({ length }, (_, index) =>
    createPage(`https://news.example/${encodeURIComponent(query)}/${index}`),
  );
const throwError = (code) => {
  throw new GroundworkError({ code, message: `It is ${code}.`, suggestion: 'See to it.' });
};

async function startAndEnrich(search, problem = CONTOSO) {
  const call = await startService({ search });
  const { id } = (await call(startDiscovery, problem)).data;
  return { call, id, data: (await call(enrichDiscovery, { id })).data };
}

it('runs the three searches concurrently, and sends only the company and the industry', async () => {
  const queries = [];
  const { data } = await startAndEnrich(async (search) => {
    queries.push(search.query);
    await waitUntil(() => expect(queries).toHaveLength(3));
    return createPages(search, 2);
  });
  expect(queries.sort()).toEqual(['Contoso competitors retail', 'Contoso news', 'retail industry trends']);
  expect(data).toMatchObject({ sourcesUsed: ['web'], enrichedAt: expect.any(String), skipped: [] });
  expect(Object.values(data.enrichment.web).map(({ length }) => length)).toEqual([2, 2, 2]);
});

it('never takes a name from a description that begins "We are Contoso"', async () => {
  const queries = [];
  await startAndEnrich(({ query }) => (queries.push(query), []), { ...CONTOSO, industry: undefined });
  expect(queries.sort()).toEqual(['Contoso competitors', 'Contoso industry trends', 'Contoso news']);
});

it('stores 10 of 15 results, and the record remains readable', async () => {
  const { call, id } = await startAndEnrich((search) => createPages(search, 15));
  const { web } = (await call(getDiscovery, { id })).data.enrichment;
  expect(Object.values(web).map(({ length }) => length)).toEqual([10, 10, 10]);
});

it('deduplicates pages across URL variants and searches', async () => {
  const { data } = await startAndEnrich(() => [
    createPage('https://www.news.example/a/', 'Story'),
    createPage('http://news.example/a?utm_source=feed#top'),
    createPage('https://mirror.example/a', 'Story'),
    createPage('https://news.example/a?page=2'),
  ]);
  expect(
    Object.values(data.enrichment.web)
      .flat()
      .map(({ url }) => url),
  ).toEqual(['https://www.news.example/a/', 'https://news.example/a?page=2']);
});

it('reports the failed search, and keeps its previous findings', async () => {
  let failing = false;
  const { call, id } = await startAndEnrich((search) =>
    failing && search.query.includes('news')
      ? throwError('RATE_LIMITED')
      : createPages(search, failing ? 2 : 1),
  );
  failing = true;
  const { skipped, enrichment } = (await call(enrichDiscovery, { id })).data;
  expect(skipped).toMatchObject([{ source: 'web', topic: 'companyNews', code: 'RATE_LIMITED' }]);
  expect(Object.values(enrichment.web).map(({ length }) => length)).toEqual([1, 2, 2]);
});

it('succeeds without a provider, and reports one skipped source', async () => {
  const { data } = await startAndEnrich(() => throwError('NOT_CONFIGURED'));
  expect(data).toMatchObject({ sourcesUsed: [], skipped: [{ source: 'web', code: 'NOT_CONFIGURED' }] });
  expect(data.enrichedAt).toBeUndefined();
});
