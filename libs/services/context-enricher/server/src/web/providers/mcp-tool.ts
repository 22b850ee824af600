import type { WebPage } from '@groundwork/context-enricher/contract';
import { GroundworkError } from '@groundwork/contracts';
import { tryParseJson } from '@groundwork/json';
import { callToolWithSchema } from '@groundwork/upstreams/core';
import * as z from 'zod';
import { Pages } from '../pages';
import { type Provider, requireSetting, type SearchResponse } from '../provider';

const PageList = z.union([
  Pages,
  z.object({ results: Pages }).transform(({ results }) => results),
  z.object({ web: z.object({ results: Pages }) }).transform(({ web }) => web.results),
]);

export const createMcpProvider: Provider = (settings, upstreams) => {
  const { server, tool, argument } = requireSetting(settings.web.mcp, 'web.mcp in config.yaml');
  return async ({ query }, call) => {
    const upstream = await upstreams.findSharedServer({ name: server }, call);
    if (!upstream) {
      throw new GroundworkError({
        code: 'NOT_CONFIGURED',
        message: `There is no usable MCP server "${server}".`,
        suggestion:
          'Correct web.mcp.server in config.yaml, or run "groundwork doctor" to see why it is left out.',
      });
    }
    const reply = await callToolWithSchema(
      upstream,
      { name: tool, arguments: { [argument]: query }, reply: z.union([PageList, z.string()]) },
      call,
    );
    return typeof reply === 'string' ? parseSearchResponse(reply) : { results: reply };
  };
};

/** MCP has no format for search results. Servers send JSON, one JSON object per block, labelled lines, or prose. */
export function parseSearchResponse(text: string): SearchResponse {
  const pages = PageList.safeParse(tryParseJson(text)).data;
  if (pages) return { results: pages };
  const results = [
    ...Pages.parse(text.split('\n').map(tryParseJson)),
    ...text.split(/^(?=Title:)/m).flatMap(parseLabelledPage),
  ];
  return results.length > 0 ? { results } : { results, answer: text };
}

function parseLabelledPage(block: string): WebPage[] {
  const getField = (label: string): string | undefined =>
    new RegExp(`^(?:${label}): *(.+)`, 'im').exec(block)?.[1];
  const url = getField('URL|Link');
  return url
    ? [{ title: getField('Title') ?? url, url, snippet: getField('Description|Content|Snippet|Text') ?? '' }]
    : [];
}
