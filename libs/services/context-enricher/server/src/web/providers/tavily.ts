import * as z from 'zod';
import { Pages } from '../pages';
import { joinUrl, type Provider, readApiKey } from '../provider';
import { queryProvider } from '../query-provider';

const Reply = z.object({ results: Pages });
const OVER_QUOTA = ['RATE_LIMITED', "Raise your Tavily plan's limit, or wait for it to reset."] as const;

export const createTavilyProvider: Provider = (settings) => {
  const key = { ...readApiKey(settings, 'TAVILY_API_KEY'), header: 'authorization', scheme: 'Bearer ' };
  const url = joinUrl(settings.web.url ?? 'https://api.tavily.com', '/search');
  return ({ query, limit, recency }, { signal }) => {
    const body = { query: query.slice(0, 400), max_results: limit, time_range: recency };
    return queryProvider(
      { provider: 'Tavily', url, key, body, reply: Reply, statuses: { 432: OVER_QUOTA, 433: OVER_QUOTA } },
      signal,
    );
  };
};
