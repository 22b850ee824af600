import { CallPipeline, createRequestContext, LOCAL_USER } from '@groundwork/calls';
import { loadServiceSettings } from '@groundwork/config';
import manifest from '@groundwork/context-enricher/contract';
import { createLogger } from '@groundwork/telemetry';
import {
  cleanUpAfterEach,
  createTempDirectory,
  FakeWebProvider,
  HttpUpstream,
  writeFiles,
} from '@groundwork/testing';
import { configuredServers } from '@groundwork/upstreams/config';
import { UpstreamOwner } from '@groundwork/upstreams/core';
import { mcpProvider } from '@groundwork/upstreams/mcp';
import { ResponseCache } from '../external/response-cache';
import { parseSearchResponse } from './providers/mcp-tool';
import { WebSearch } from './web-search';
import { WebSource } from './web-source';

const KEY = 'key-for-search';
const KEYS = { BRAVE_API_KEY: KEY, TAVILY_API_KEY: KEY, AZURE_AI_FOUNDRY_API_KEY: KEY };
const PAGE = { title: 'JetStream', url: 'https://example.test/js', text: 'NATS streams persist messages.' };
const RESULT = { title: PAGE.title, url: PAGE.url, snippet: PAGE.text };

let provider;
const cleanUp = cleanUpAfterEach();
beforeEach(
  async () => (provider = await FakeWebProvider.start([PAGE, PAGE, { ...PAGE, url: 'javascript:void(0)' }])),
);
afterEach(() => provider.stop());

async function createWebSearch(web, env = KEYS) {
  const home = createTempDirectory({ 'config.yaml': JSON.stringify({ web: { url: provider.url, ...web } }) });
  const settings = await loadServiceSettings(
    manifest,
    { project: createTempDirectory() },
    { GROUNDWORK_HOME: home, ...env },
  );
  const log = createLogger('silent');
  const upstreams = new UpstreamOwner(
    {
      providers: [mcpProvider],
      source: configuredServers,
      pipeline: new CallPipeline(log),
      reservedNames: [],
    },
    settings,
    log,
  );
  cleanUp(() => upstreams.close());
  const searcher = new WebSearch(settings, new ResponseCache(settings), upstreams.client);
  return {
    home,
    source: new WebSource(settings, searcher),
    search: (query = 'nats streams') =>
      searcher
        .search({ query, limit: 5, recency: 'week' }, { origin: createRequestContext(LOCAL_USER, 'cli') })
        .catch((error) => error),
  };
}

describe.each([
  [
    'azure',
    {
      headers: { 'api-key': KEY },
      body: { input: 'nats streams', tools: [{ type: 'web_search' }], store: false },
    },
  ],
  ['brave', { headers: { 'x-subscription-token': KEY }, query: { q: 'nats streams', freshness: 'pw' } }],
  [
    'tavily',
    { headers: { authorization: `Bearer ${KEY}` }, body: { query: 'nats streams', time_range: 'week' } },
  ],
  ['searxng', { query: { q: 'nats streams', format: 'json' } }],
])('%s', (name, request) => {
  it('returns each web page once, and caches the response', async () => {
    const { search } = await createWebSearch({ provider: name });
    await search();
    expect(await search()).toMatchObject({ provider: name, results: [RESULT] });
    expect(provider.requests).toMatchObject([request]);
  });

  it('accepts queries of the maximum length', async () => {
    const { search } = await createWebSearch({ provider: name });
    for (const query of ['a '.repeat(2000), 'a'.repeat(4000), '流'.repeat(4000), `a${'😀'.repeat(1999)}`])
      expect(await search(query)).toMatchObject({ results: [RESULT] });
  });

  it('gives each failure an error code, never reveals the key, and follows no redirect', async () => {
    const { search } = await createWebSearch({ provider: name });
    for (const [status, code] of [
      [401, 'AUTH_FAILED'],
      [429, 'RATE_LIMITED'],
      [503, 'SERVICE_UNAVAILABLE'],
      [307, 'UPSTREAM_FAILED'],
      [200, 'UPSTREAM_FAILED'],
    ]) {
      provider.refusals.push({
        status,
        headers: { location: `${provider.url}/moved` },
        body: JSON.stringify({ error: KEY }),
      });
      const failure = (await search()).toPayload();
      expect(failure.code).toBe(code);
      expect(JSON.stringify(failure)).not.toContain(KEY);
    }
    expect(provider.requests).toHaveLength(5);
  });
});

it('sends nothing until a provider is chosen, whatever keys are set', async () => {
  const { search, source } = await createWebSearch({});
  expect(await search()).toMatchObject({
    code: 'NOT_CONFIGURED',
    suggestion: expect.stringContaining('web.provider'),
  });
  expect(await source.query({ question: 'nats', limit: 5 }, {})).toBeUndefined();
  expect(provider.requests).toEqual([]);
});

it('selects Foundry by its variables, and drops an answer without citations', async () => {
  const { search } = await createWebSearch(
    { url: undefined },
    { ...KEYS, AZURE_AI_FOUNDRY_ENDPOINT: `${provider.url}/openai/v1/` },
  );
  expect((await search()).answer).toContain(PAGE.text);
  provider.refusals.push({
    status: 200,
    body: JSON.stringify({ output: [{ type: 'message', content: [{ text: 'I recall.' }] }] }),
  });
  expect(await search('other')).toEqual({ provider: 'azure', results: [] });
});

it('names a missing or malformed key without showing it', async () => {
  expect(await (await createWebSearch({ provider: 'brave' }, {})).source.health()).toMatchObject([
    { status: 'warning', suggestion: 'Set BRAVE_API_KEY.' },
  ]);
  const { message } = await (
    await createWebSearch({ provider: 'brave' }, { BRAVE_API_KEY: 'two\nlines' })
  ).search();
  expect(message).toBe('Brave has a key with spaces or unusual characters.');
});

it('explains a timeout, and SearXNG with JSON off', async () => {
  provider.refusals.push({ status: 403 }, 'silence');
  expect((await (await createWebSearch({ provider: 'searxng' })).search()).suggestion).toContain(
    'search.formats',
  );
  expect((await (await createWebSearch({ provider: 'searxng', timeoutSeconds: 0.1 })).search()).code).toBe(
    'TIMEOUT',
  );
});

it("names SearXNG's limiter as the cause of a 429", async () => {
  provider.refusals.push({ status: 429 });
  expect(await (await createWebSearch({ provider: 'searxng' })).search()).toMatchObject({
    code: 'RATE_LIMITED',
    suggestion: expect.stringMatching(/limiter.*pass_ip/),
  });
});

it('applies a new deny and a removed entry to the next search, cached or not', async () => {
  const upstream = await new HttpUpstream().start();
  cleanUp(() => upstream.stop());
  const directory = createTempDirectory({
    'mcp.json': JSON.stringify({ mcpServers: { finder: upstream.entry } }),
  });
  const { search, home } = await createWebSearch(
    { provider: 'mcp', mcp: { server: 'finder', tool: 'echo', argument: 'q' } },
    { GROUNDWORK_MCP_CONFIG: `${directory}/mcp.json` },
  );
  await search();
  expect(await search()).toMatchObject({ provider: 'mcp' });

  writeFiles(home, { 'config.yaml': 'upstreams: { finder: { deny: echo } }' });
  expect([(await search()).code, (await search('other')).code]).toEqual(['FORBIDDEN', 'FORBIDDEN']);
  writeFiles(home, { 'config.yaml': '{}' });
  writeFiles(directory, { 'mcp.json': '{ "mcpServers": {} }' });
  expect((await search()).code).toBe('NOT_CONFIGURED');
  expect(upstream.getCalls('echo')).toHaveLength(1);
});

it('as a source, masks secrets in the question, and has a capped confidence', async () => {
  const { source } = await createWebSearch({ provider: 'searxng' });
  expect(await source.query({ question: 'Do NATS streams persist?', limit: 5 }, {})).toMatchObject({
    confidence: 0.5,
    evidence: [{ source: 'web', url: PAGE.url }],
  });
  await source.query({ question: `!!g is ghp_${'a1B2'.repeat(9)} valid`, limit: 5 }, {});
  expect(provider.requests[1].query.q).toBe('g is [secret] valid');
});

it("calls an MCP server's tool only under the guard", async () => {
  const tools = [
    { name: 'find', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } },
    { name: 'post', inputSchema: { type: 'object' } },
  ];
  const upstream = await new HttpUpstream({ tools }).start();
  cleanUp(() => upstream.stop());
  const env = {
    GROUNDWORK_MCP_CONFIG: `${createTempDirectory({ 'mcp.json': JSON.stringify({ mcpServers: { finder: upstream.entry } }) })}/mcp.json`,
  };
  const searchWithTool = async (server, tool) =>
    (await createWebSearch({ provider: 'mcp', mcp: { server, tool, argument: 'q' } }, env)).search();
  expect((await searchWithTool('finder', 'find')).answer).toContain('find');
  expect(upstream.getCalls('find')[0].params.arguments).toEqual({ q: 'nats streams' });
  expect((await searchWithTool('finder', 'post')).code).toBe('FORBIDDEN');
  expect(upstream.getCalls('post')).toEqual([]);
  expect((await searchWithTool('other', 'find')).code).toBe('NOT_CONFIGURED');
});

it.each([
  JSON.stringify({ results: [RESULT] }),
  `${JSON.stringify({ title: PAGE.title, link: PAGE.url, description: PAGE.text })}\n{}`,
  `Results:\n\nTitle: ${PAGE.title}\nURL: ${PAGE.url}\nContent: ${PAGE.text}`,
])("finds the page in an MCP tool's reply %j", (text) =>
  expect(parseSearchResponse(text)).toEqual({ results: [RESULT] }),
);
