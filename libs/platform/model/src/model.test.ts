import { inspect } from 'node:util';
import { ConfigFile } from '@groundwork/config';
import { createTempDirectory, ScriptedModel, waitUntil } from '@groundwork/testing';
import * as fc from 'fast-check';
import * as z from 'zod';
import { resolveEndpoint } from './endpoint';
import { getConfiguredModel } from './model';
import { parseResponse } from './parse-response';

const KEY = 'the-key-of-this-test';
const City = z.object({ city: z.string().describe('Its English name.') });
const OSLO = { answer: { city: 'Oslo' } };

const createSettings = (model, variables = {}) => ({
  ...ConfigFile.parse({ model }),
  variables,
  home: createTempDirectory(),
});

let server;
beforeEach(async () => (server = await ScriptedModel.start()));
afterEach(() => server.stop());

function generateResponse(model = {}, request = {}, variables = { GROUNDWORK_MODEL_API_KEY: KEY }) {
  return getConfiguredModel(
    createSettings({ ...server.config, url: server.url, ...model }, variables),
  ).generate({
    instructions: 'You know capitals.',
    prompt: 'Of Norway?',
    responseSchema: City,
    signal: new AbortController().signal,
    ...request,
  });
}

describe.each([
  ['openai', '/v1/chat/completions', { authorization: `Bearer ${KEY}` }, 'max_tokens'],
  ['ollama', '/v1/chat/completions', { authorization: `Bearer ${KEY}` }, 'max_tokens'],
  ['azure', '/openai/v1/responses', { 'api-key': KEY }, 'max_output_tokens'],
  ['anthropic', '/v1/messages', { 'x-api-key': KEY, 'anthropic-version': '2023-06-01' }, 'max_tokens'],
])('%s', (provider, path, headers, lengthField) => {
  it('calls a tool, responds, and counts the tokens of each request', async () => {
    server.script.push({ tool: 'atlas', input: { country: 'NO' } }, OSLO);
    const tokenUsage = [];
    const atlas = {
      name: 'atlas',
      description: 'Looks a country up.',
      inputSchema: { type: 'object', properties: { country: { type: 'string' } } },
      call: async ({ country }) => `The atlas has ${country}.`,
    };

    const answer = await generateResponse(
      { provider, outputTokens: 500 },
      { tools: [atlas], onTokens: (tokens) => tokenUsage.push(tokens) },
    );

    expect(answer).toEqual({ city: 'Oslo' });
    expect(tokenUsage).toEqual([server.usage, server.usage]);
    expect(server.requests[0]).toMatchObject({
      path,
      headers,
      tools: ['atlas'],
      body: { [lengthField]: 500 },
    });
    expect(server.requests[0].text).toMatch(/You know capitals[^]*Its English name[^]*Of Norway/);
    expect(server.requests[1].text).toContain('The atlas has NO.');
  });

  it.each([
    [401, 'AUTH_FAILED'],
    [404, 'UPSTREAM_FAILED'],
    [429, 'RATE_LIMITED'],
    [503, 'SERVICE_UNAVAILABLE'],
  ])('maps status %i to %s, without the key or the prompt', async (status, code) => {
    server.script.push({ status, message: `Not with ${KEY}.` });
    const error = await generateResponse({ provider }).catch((cause) => cause);
    expect(error.code).toBe(code);
    expect(inspect(error, { depth: null })).not.toMatch(/the-key-of|Of Norway/);
  });

  it.each([undefined, { input: 0, output: 0 }])(
    'estimates the tokens when the usage is %j',
    async (usage) => {
      server.usage = usage;
      server.script.push(OSLO);
      let tokenUsage;
      await generateResponse(
        { provider },
        { prompt: 'word '.repeat(800), onTokens: (tokens) => (tokenUsage = tokens) },
      );
      expect(tokenUsage.input).toBeGreaterThan(1000);
      expect(tokenUsage.input).toBeLessThan(1500);
      expect(tokenUsage.output).toBeGreaterThan(0);
    },
  );

  it('throws TOO_LARGE for a truncated response', async () => {
    server.script.push({ text: '{"city": "Os', stoppedBy: 'length' });
    await expect(generateResponse({ provider })).rejects.toMatchObject({ code: 'TOO_LARGE' });
  });

  it('reports a filtered response, and does not retry it', async () => {
    server.script.push({ text: '', stoppedBy: 'content_filter' }, OSLO);
    await expect(generateResponse({ provider })).rejects.toThrow('content filter');
  });
});

it('sends the validation error to the model, and fails after three attempts', async () => {
  server.script.push({ answer: { city: 7 } }, OSLO, ...Array(3).fill({ text: 'Oslo.' }));
  expect(await generateResponse()).toEqual({ city: 'Oslo' });
  expect(server.requests[1].text).toMatch(/\{"city":7\}[^]*expected string/);
  await expect(generateResponse()).rejects.toMatchObject({ code: 'UPSTREAM_FAILED' });
  expect(server.requests).toHaveLength(5);
});

it('extracts JSON from any surrounding text, whatever its strings contain', async () => {
  const templates = fc.constantFrom(
    '%',
    '```json\n%\n```',
    'Here {it} is:\n```\n%\n```\nBye {now}',
    'So: % Done.',
    '<think>{a}</think>%',
  );
  const text = fc
    .array(fc.constantFrom('```', '\n', '{', '}', '"', '</think>', 'é'))
    .map((parts) => parts.join(''));
  await fc.assert(
    fc.property(templates, text, (template, city) => {
      expect(
        parseResponse(
          template.replace('%', () => JSON.stringify({ city })),
          City,
        ),
      ).toEqual({ value: { city } });
    }),
    { seed: 1 },
  );
});

it('stops a model that only ever calls tools', async () => {
  server.script.push(...Array(20).fill({ tool: 'atlas', input: {} }));
  const atlas = { name: 'atlas', description: '', inputSchema: { type: 'object' }, call: async () => '' };
  await expect(generateResponse({}, { tools: [atlas] })).rejects.toThrow('kept calling tools');
  expect(server.requests).toHaveLength(12);
});

it('retries after a rate limit', async () => {
  server.script.push({ status: 429, headers: { 'retry-after-ms': '1' } }, OSLO);
  expect(await generateResponse({ retries: 1 })).toEqual({ city: 'Oslo' });
});

it.each(['azure', 'openai'])(
  'returns its reasoning to a reasoning model on %s, and disables storage',
  async (provider) => {
    server.script.push({ tool: 'atlas', input: {} }, OSLO);
    const atlas = { name: 'atlas', description: '', inputSchema: { type: 'object' }, call: async () => '' };
    const url = `${server.url}${provider === 'azure' ? '/openai' : ''}/v1/responses`;
    expect(await generateResponse({ provider, url, name: 'gpt-5.6' }, { tools: [atlas] })).toEqual({
      city: 'Oslo',
    });
    expect(server.requests.map(({ body }) => body.store)).toEqual([false, false]);
    expect(server.requests[0].body.tools).toMatchObject([{ name: 'atlas', strict: false }]);
    expect(server.requests[1].text).toContain('encrypted_id_1');
    expect(server.requests[0].headers.authorization).toBe(provider === 'azure' ? undefined : `Bearer ${KEY}`);
  },
);

it('follows no redirect', async () => {
  server.script.push({ status: 307, headers: { location: `${server.url}/elsewhere` } }, OSLO);
  await expect(generateResponse()).rejects.toMatchObject({
    suggestion: expect.stringContaining('Redirects'),
  });
  expect(server.requests).toHaveLength(1);
});

it('stops on abort and on timeout', async () => {
  server.script.push('silence', 'silence');
  const controller = new AbortController();
  const pendingResponse = generateResponse({}, { signal: controller.signal }).catch((error) => error);
  await waitUntil(() => expect(server.requests).toHaveLength(1));
  controller.abort('enough');
  expect(await pendingResponse).toBe('enough');
  await expect(generateResponse({ timeoutSeconds: 0.05 })).rejects.toMatchObject({ code: 'TIMEOUT' });
});

it('says where to install the Copilot SDK', async () => {
  await expect(generateResponse({ provider: 'copilot' })).rejects.toMatchObject({
    code: 'NOT_CONFIGURED',
    suggestion: expect.stringContaining('@github/copilot-sdk'),
  });
});

describe('the settings', () => {
  const SHELL = { OPENAI_API_KEY: 'for-openai', ANTHROPIC_API_KEY: 'for-anthropic' };

  it('do not enable a model because an API key is in the environment', () => {
    expect(getConfiguredModel(createSettings({}, SHELL))).toBeUndefined();
  });

  it.each(['openai', 'anthropic'])('send the key of %s to no other endpoint', async (provider) => {
    expect(resolveEndpoint(createSettings({ provider, name: 'm' }, SHELL)).key).toBe(`for-${provider}`);
    server.script.push(OSLO);
    await generateResponse({ provider }, {}, SHELL);
    expect(JSON.stringify(server.requests[0].headers)).not.toContain('for-');
  });

  it.each([
    ['openai', 'https://llm.example/api/v2/chat/completions', 'https://llm.example/api/v2'],
    ['ollama', 'https://llm.example/', 'https://llm.example/v1'],
    ['azure', 'https://llm.example/openai/deployments/x?api-version=1', 'https://llm.example/openai/v1'],
  ])('derive the base URL for %s from %s', (provider, url, base) => {
    expect(
      resolveEndpoint(createSettings({ provider, name: 'm', url }, { GROUNDWORK_MODEL_API_KEY: KEY })).url,
    ).toBe(base);
  });

  it.each([
    ['openai', undefined, true],
    ['openai', 'https://eu.api.openai.com/v1/chat/completions', true],
    ['openai', 'https://llm.example/v1', false],
    ['openai', 'https://llm.example/v1/responses', true],
    ['azure', 'https://llm.example/openai/deployments/x/chat/completions', true],
    ['openai', 'https://team.openai.azure.com/openai/v1/chat/completions', false],
    ['copilot', 'https://team.openai.azure.com/openai/v1', true],
    ['copilot', 'https://api.openai.com', true],
    ['ollama', undefined, false],
  ])('for %s at %s, use of the Responses API is %s', (provider, url, usesResponsesApi) => {
    expect(
      resolveEndpoint(createSettings({ provider, name: 'm', url }, { GROUNDWORK_MODEL_API_KEY: KEY })),
    ).toMatchObject({ usesResponsesApi });
  });

  it.each([
    [{ name: undefined }, {}, 'model.name is not set'],
    [{}, {}, 'OPENAI_API_KEY is not set'],
    [{ provider: 'azure' }, {}, 'model.url is not set'],
    [{}, { OPENAI_API_KEY: 'a\nb' }, 'whitespace or non-ASCII characters'],
    [{ url: 'http://localhost.example/v1' }, { GROUNDWORK_MODEL_API_KEY: KEY }, 'unencrypted'],
    [{ url: 'https://me:word@llm.example' }, {}, 'user name'],
  ])('reject %j with %j', (model, variables, message) => {
    expect(() =>
      getConfiguredModel(createSettings({ provider: 'openai', name: 'm', ...model }, variables)),
    ).toThrow(message);
  });
});

it('names the field that a response lacks', () => {
  expect(parseResponse('{"town": "Oslo"}', City)).toEqual({ problem: 'At "city": it is missing.' });
});
