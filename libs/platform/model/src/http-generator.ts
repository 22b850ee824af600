import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { Settings } from '@groundwork/config';
import { getRootMessage } from '@groundwork/errors';
import { fetchWithProxy } from '@groundwork/network';
import {
  APICallError,
  dynamicTool,
  generateText,
  jsonSchema,
  type LanguageModel,
  RetryError,
  stepCountIs,
  type Tool,
} from 'ai';
import type { Endpoint } from './endpoint';
import { requireFinished } from './finish-reason';
import type { GenerateText, ModelTool } from './generation';
import { createModelError } from './model-error';
import { countTokens } from './token-count';

const MAX_TOOL_ROUNDS = 12;

export function createHttpGenerator(
  endpoint: Endpoint,
  { outputTokens, retries }: Settings['model'],
): GenerateText {
  // The AI SDK prints warnings to stdout, which carries the MCP protocol.
  globalThis.AI_SDK_LOG_WARNINGS = false;
  return async ({ instructions, prompt, tools, signal, onTokens }) => {
    const { text, finishReason } = await generateText({
      model: createLanguageModel(endpoint),
      instructions,
      prompt,
      tools: Object.fromEntries(tools.map((tool) => [tool.name, toSdkTool(tool)])),
      stopWhen: stepCountIs(MAX_TOOL_ROUNDS),
      maxOutputTokens: outputTokens,
      maxRetries: retries,
      abortSignal: signal,
      // The Responses API retains prompts and responses unless store is false.
      providerOptions: endpoint.usesResponsesApi ? { openai: { store: false } } : undefined,
      include: { requestBody: true },
      onStepEnd: ({ usage, request, content }) =>
        onTokens({
          input: countTokens(usage.inputTokens, request.body),
          output: countTokens(usage.outputTokens, content),
        }),
    }).catch((error: unknown) => {
      const lastError = RetryError.isInstance(error) ? error.lastError : error;
      throw APICallError.isInstance(lastError) && lastError.statusCode !== undefined
        ? createModelError(endpoint, lastError.statusCode, lastError.message)
        : createModelError(endpoint, undefined, getRootMessage(lastError));
    });
    requireFinished(endpoint.name, finishReason);
    return text;
  };
}

function createLanguageModel({
  provider,
  name,
  url: baseURL,
  key,
  usesResponsesApi,
}: Endpoint): LanguageModel {
  // With no apiKey, these libraries would send ANTHROPIC_API_KEY or OPENAI_API_KEY to any baseURL.
  const options = { baseURL, apiKey: key ?? '', fetch: fetchWithoutRedirects };
  if (provider === 'anthropic') return createAnthropic(options)(name);
  if (!usesResponsesApi) return createOpenAICompatible({ ...options, name: provider })(name);
  // An undefined header removes the library's default, so that Azure receives the key only in api-key.
  const headers = provider === 'azure' ? { 'api-key': key ?? '', Authorization: undefined } : {};
  return createOpenAI({ ...options, headers: headers as Record<string, string> }).responses(name);
}

/** Following a redirect would send the API key and the prompt to the redirect's target. */
function fetchWithoutRedirects(url: string | URL | Request, init?: RequestInit): Promise<Response> {
  return fetchWithProxy(url instanceof Request ? url.url : url, { ...init, redirect: 'manual' });
}

function toSdkTool(tool: ModelTool): Tool {
  return dynamicTool({
    description: tool.description,
    inputSchema: jsonSchema(tool.inputSchema),
    execute: (input) => tool.call(input),
  });
}
