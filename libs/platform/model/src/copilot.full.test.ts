import { realpathSync } from 'node:fs';
import { ConfigFile } from '@groundwork/config';
import { createTempDirectory, getTestExecutable, ScriptedModel, waitUntil } from '@groundwork/testing';
import * as z from 'zod';
import { getConfiguredModel } from './model';

let server;
beforeEach(async () => (server = await ScriptedModel.start()));
afterEach(() => server.stop());

/** With `model.url` set, the real SDK runs offline and sends requests only to that URL. */
function generateResponse(request = {}, model = {}) {
  const sdk = realpathSync(getTestExecutable('copilot-runtime')).replace(/\/node_modules\/@github\/.*/, '');
  const home = createTempDirectory();
  const config = ConfigFile.parse({ model: { ...server.config, provider: 'copilot', sdk, ...model } });
  return getConfiguredModel({ ...config, home, variables: { PATH: process.env.PATH, HOME: home } }).generate({
    instructions: 'You know capitals.',
    prompt: 'Of Norway?',
    responseSchema: z.object({ city: z.string() }),
    signal: new AbortController().signal,
    ...request,
  });
}

it.each([
  ['scripted', '/v1/chat/completions'],
  ['gpt-5.6', '/v1/responses'],
])('sends %s the custom tools and no built-in tool at %s, and counts tokens', async (name, path) => {
  server.script.push({ tool: 'atlas', input: { country: 'NO' } }, { answer: { city: 'Oslo' } });
  const tokenUsages = [];
  const atlas = {
    name: 'atlas',
    description: 'Looks a country up.',
    inputSchema: { type: 'object', properties: { country: { type: 'string' } } },
    call: async ({ country }) => `The atlas has ${country}.`,
  };

  expect(
    await generateResponse(
      { tools: [atlas], onTokens: (tokens) => tokenUsages.push(tokens) },
      { name, url: server.url + path },
    ),
  ).toEqual({ city: 'Oslo' });

  expect(tokenUsages).toEqual([server.usage, server.usage]);
  expect(server.requests[0]).toMatchObject({ path, tools: ['atlas'] });
  expect(server.requests[0].body.store).toBe(path.endsWith('/responses') ? false : undefined);
  expect(server.requests[1].text).toMatch(/You know capitals[^]*Of Norway[^]*The atlas has NO/);
});

it('estimates the tokens of an endpoint that reports none', async () => {
  server.usage = undefined;
  server.script.push({ answer: { city: 'Oslo' } });
  const tokenUsages = [];
  await generateResponse({ prompt: 'word '.repeat(800), onTokens: (tokens) => tokenUsages.push(tokens) });
  expect(tokenUsages[0].input).toBeGreaterThan(1000);
  expect(tokenUsages.at(-1).output).toBeGreaterThan(0);
});

it('maps HTTP 401 to AUTH_FAILED', async () => {
  server.script.push(...Array(10).fill({ status: 401 }));
  await expect(generateResponse()).rejects.toMatchObject({ code: 'AUTH_FAILED' });
  expect(server.requests[0].tools).toEqual([]);
});

it.each([
  ['length', 'cut off'],
  ['content_filter', 'content filter'],
])('reports a response with the finish reason %s', async (stoppedBy, message) => {
  server.script.push(...Array(10).fill({ text: '{"city": "Os', stoppedBy }));
  await expect(generateResponse()).rejects.toThrow(message);
});

it('stops when it is aborted', async () => {
  server.script.push('silence');
  const controller = new AbortController();
  const pendingResponse = generateResponse({ signal: controller.signal }).catch((error) => error);
  await waitUntil(() => expect(server.requests).toHaveLength(1));
  controller.abort('enough');
  expect(await pendingResponse).toBe('enough');
});
