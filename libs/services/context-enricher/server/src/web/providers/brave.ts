import * as z from 'zod';
import { Pages } from '../pages';
import { joinUrl, type Provider, readApiKey } from '../provider';
import { queryProvider } from '../query-provider';

const Reply = z.object({ type: z.literal('search'), web: z.object({ results: Pages }).nullish() });
const FRESHNESS = { day: 'pd', week: 'pw', month: 'pm', year: 'py' };
const ENTITIES: Readonly<Record<string, string>> = {
  '&amp;': '&',
  '&lt;': '<',
  '&gt;': '>',
  '&quot;': '"',
  '&#x27;': "'",
  '&#39;': "'",
};

export const createBraveProvider: Provider = (settings) => {
  const key = { ...readApiKey(settings, 'BRAVE_API_KEY'), header: 'x-subscription-token' };
  return async ({ query, limit, recency }, { signal }) => {
    const url = joinUrl(settings.web.url ?? 'https://api.search.brave.com', '/res/v1/web/search', {
      // Brave rejects a longer query.
      q: query.split(/\s+/).slice(0, 50).join(' ').slice(0, 400),
      count: String(limit),
      freshness: recency && FRESHNESS[recency],
      text_decorations: 'false',
    });
    const statuses = {
      422: ['AUTH_FAILED', 'Brave returns this status for an invalid key. Check BRAVE_API_KEY.'],
    } as const;
    const { web } = await queryProvider({ provider: 'Brave', url, key, reply: Reply, statuses }, signal);
    const decodeEntities = (html: string): string =>
      html.replace(/&#?\w+;/g, (entity) => ENTITIES[entity] ?? entity);
    return {
      results: (web?.results ?? []).map((page) => ({
        ...page,
        title: decodeEntities(page.title),
        snippet: decodeEntities(page.snippet),
      })),
    };
  };
};
