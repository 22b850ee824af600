import * as z from 'zod';
import { joinUrl, type Provider, readApiKey, requireSetting } from '../provider';
import { queryProvider } from '../query-provider';

const Citation = z.object({
  url: z.string().optional(),
  title: z.string().nullish(),
  start_index: z.int().optional(),
});
const Content = z.object({ text: z.string().default(''), annotations: z.array(Citation).default([]) });
const Reply = z.object({
  output: z.array(z.object({ type: z.string(), content: z.array(Content).nullish() })),
});
const STATUSES = {
  400: [
    'UPSTREAM_FAILED',
    'Check that the deployment in web.model supports web search, and that it is allowed.',
  ],
  404: [
    'NOT_CONFIGURED',
    'Check AZURE_AI_FOUNDRY_ENDPOINT, and set web.model in config.yaml to a deployment.',
  ],
} as const;

/** Foundry returns no list of results: a model searches, and writes an answer that cites pages. */
export const createAzureFoundryProvider: Provider = (settings) => {
  const endpoint = requireSetting(settings.web.url, 'AZURE_AI_FOUNDRY_ENDPOINT');
  const url = joinUrl(endpoint.replace(/\/openai(\/v1)?(\/responses)?\/?$/, ''), '/openai/v1/responses');
  const key = { ...readApiKey(settings, 'AZURE_AI_FOUNDRY_API_KEY'), header: 'api-key' };
  return async ({ query, recency }, { signal }) => {
    const body = {
      model: settings.web.model,
      instructions: `Search the web${recency ? ` for pages from the last ${recency}` : ''}. Answer briefly, citing your sources.`,
      input: query,
      tools: [{ type: 'web_search' }],
      store: false,
    };
    const { output } = await queryProvider(
      { provider: 'Azure AI Foundry', url, key, body, reply: Reply, statuses: STATUSES },
      signal,
    );
    const parts = output.flatMap(({ type, content }) => (type === 'message' ? (content ?? []) : []));
    const results = parts.flatMap(({ text, annotations }) =>
      annotations.flatMap(({ url: page, title, start_index: start }) =>
        page ? [{ title: title ?? page, url: page, snippet: getPrecedingSentence(text, start ?? 0) }] : [],
      ),
    );
    // An answer without citations comes from the model's training data, not from the web.
    return results.length > 0 ? { results, answer: parts.map(({ text }) => text).join('\n') } : { results };
  };
};

function getPrecedingSentence(text: string, end: number): string {
  return (
    text
      .slice(Math.max(0, end - 600), end)
      .trim()
      .split(/(?<=[.!?])\s+|\n/)
      .at(-1) ?? ''
  );
}
