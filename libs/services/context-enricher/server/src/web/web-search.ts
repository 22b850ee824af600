import { type CallRequest, withTimeout } from '@groundwork/calls';
import { enforceLimit } from '@groundwork/config';
import type { searchWeb, WebPage } from '@groundwork/context-enricher/contract';
import { type ErrorPayload, GroundworkError, type Output } from '@groundwork/contracts';
import { SETTINGS, UPSTREAM_CLIENT } from '@groundwork/host';
import { maskSecrets } from '@groundwork/secrets';
import { truncateText } from '@groundwork/text';
import type { UpstreamClient } from '@groundwork/upstreams/core';
import { Inject, Injectable } from '@nestjs/common';
import { ResponseCache } from '../external/response-cache';
import type { Settings } from '../settings';
import type { Provider, SearchRequest } from './provider';

export const NO_PROVIDER: ErrorPayload = {
  code: 'NOT_CONFIGURED',
  message: 'No web search provider is configured.',
  suggestion:
    'Set web.provider in config.yaml to brave, tavily, searxng or mcp, or set AZURE_AI_FOUNDRY_ENDPOINT and AZURE_AI_FOUNDRY_API_KEY.',
};

@Injectable()
export class WebSearch {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(ResponseCache) private readonly cache: ResponseCache,
    @Inject(UPSTREAM_CLIENT) private readonly upstreams: UpstreamClient,
  ) {}

  /** Throws NOT_CONFIGURED unless the provider's settings are complete. */
  async loadProvider(): Promise<{
    provider: Output<typeof searchWeb>['provider'];
    runSearch: ReturnType<Provider>;
  }> {
    const { provider } = this.settings.web;
    if (!provider) throw new GroundworkError(NO_PROVIDER);
    // Imported lazily, because most questions never reach the web.
    const { PROVIDERS } = await import('./providers');
    return { provider, runSearch: PROVIDERS[provider](this.settings, this.upstreams) };
  }

  async search(
    { query, limit, recency }: SearchRequest,
    request: CallRequest,
  ): Promise<Output<typeof searchWeb>> {
    enforceLimit(this.settings.limits, 'queryCharacters', query.length);
    const { provider, runSearch } = await this.loadProvider();
    const search = { query: maskSecrets(query), limit, recency };
    const time = {
      name: 'The web search',
      seconds: this.settings.web.timeoutSeconds,
      setting: 'web.timeoutSeconds',
    };
    const { mcp } = this.settings.web;
    const upstream =
      provider === 'mcp' && mcp
        ? await this.upstreams.findSharedServer({ name: mcp.server }, request)
        : undefined;
    return this.cache.getOrFetch(
      { key: ['web', search, upstream?.revision], ttlSetting: 'seconds' },
      async () => {
        const { results, answer } = await withTimeout(time, request, (call) => runSearch(search, call));
        return {
          provider,
          results: normalisePages(results).slice(0, limit),
          ...(answer && { answer: truncateText(answer, 4000) }),
        };
      },
    );
  }
}

function normalisePages(pages: readonly WebPage[]): WebPage[] {
  const toSingleLine = (text: string, length: number): string =>
    truncateText(text.replace(/\s+/g, ' ').trim(), length);
  return pages
    .filter(
      ({ url }, index) =>
        /^https?:\/\/\S{1,2000}$/i.test(url) && pages.findIndex((page) => page.url === url) === index,
    )
    .map(({ title, url, snippet }) => ({
      title: toSingleLine(title, 200),
      url,
      snippet: toSingleLine(snippet, 500),
    }));
}
