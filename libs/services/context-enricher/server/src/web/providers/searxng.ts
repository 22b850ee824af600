import { GroundworkError } from '@groundwork/contracts';
import * as z from 'zod';
import { Pages } from '../pages';
import { joinUrl, type Provider, requireSetting } from '../provider';
import { queryProvider } from '../query-provider';

const Reply = z.object({ results: Pages, unresponsive_engines: z.array(z.unknown()).default([]) });
/** The query is sent in the URL, where a character can take nine bytes, and servers accept about 8 KB. */
const MAX_QUERY_LENGTH = 400;
const STATUSES = {
  403: ['NOT_CONFIGURED', 'Add json to search.formats in the settings.yml of SearXNG.'],
  429: [
    'RATE_LIMITED',
    'The SearXNG limiter allows only 4 JSON requests an hour. Add the IP address of this host to botdetection.ip_lists.pass_ip in its limiter.toml, or set server.limiter to false in its settings.yml.',
  ],
} as const;

export const createSearxngProvider: Provider = (settings) => {
  const base = requireSetting(settings.web.url, 'web.url in config.yaml').replace(/\/search\/?$/, '');
  return async ({ query, recency }, { signal }) => {
    // In SearXNG, a word that starts with one of these characters selects an engine, a language or a
    // redirect.
    const q = query.slice(0, MAX_QUERY_LENGTH).replace(/(?<=^|\s)[!:<]+(?=\S)/g, '');
    const url = joinUrl(base, '/search', { q, format: 'json', time_range: recency });
    const reply = await queryProvider({ provider: 'SearXNG', url, reply: Reply, statuses: STATUSES }, signal);
    if (reply.results.length > 0 || reply.unresponsive_engines.length === 0)
      return { results: reply.results };
    throw new GroundworkError({
      code: 'SERVICE_UNAVAILABLE',
      message: 'SearXNG found nothing, and some of its engines did not answer.',
      suggestion: 'Try again later, or check its engines.',
    });
  };
};
