import type { IncomingHttpHeaders } from 'node:http';
import { text } from 'node:stream/consumers';
import * as z from 'zod';
import { serveOnLoopback } from '../loopback-server';

interface Page {
  readonly title: string;
  readonly url: string;
  readonly text: string;
}

interface Received {
  readonly path: string;
  readonly query: Record<string, string>;
  readonly headers: IncomingHttpHeaders;
  readonly body: unknown;
}

const Recency = z.enum(['day', 'week', 'month', 'year']).optional();

/** The request schema of each provider. */
const REQUESTS: Readonly<Record<string, z.ZodType>> = {
  'GET /res/v1/web/search': z.object({
    headers: z.object({ 'x-subscription-token': z.string() }),
    query: z.object({
      q: z
        .string()
        .min(1)
        .max(400)
        .refine((q) => q.split(/\s+/).length <= 50),
      count: z.coerce.number().min(1).max(20).optional(),
      freshness: z.enum(['pd', 'pw', 'pm', 'py']).optional(),
    }),
  }),
  'POST /search': z.object({
    headers: z.object({ authorization: z.string().startsWith('Bearer ') }),
    body: z.object({ query: z.string().min(1), max_results: z.int().optional(), time_range: Recency }),
  }),
  'GET /search': z.object({
    query: z.object({ q: z.string().min(1), format: z.literal('json'), time_range: Recency }),
  }),
  'POST /openai/v1/responses': z.object({
    headers: z.object({ 'api-key': z.string() }),
    body: z.object({
      model: z.string(),
      input: z.string(),
      tools: z.tuple([z.object({ type: z.literal('web_search') })]),
    }),
  }),
};

/** Responds as Foundry, Brave, Tavily or SearXNG, depending on the request's method and path. */
export class FakeWebProvider {
  readonly requests: Received[] = [];
  /** Queued responses for the next requests. */
  readonly refusals: ({ status: number; headers?: Record<string, string>; body?: string } | 'silence')[] = [];
  url = '';
  stop = (): void => undefined;

  static async start(pages: readonly Page[]): Promise<FakeWebProvider> {
    const provider = new FakeWebProvider();
    const replies = createReplies(pages);
    const server = await serveOnLoopback((request, response) => {
      void text(request).then((body) => {
        const { pathname, searchParams } = new URL(request.url ?? '', provider.url);
        const query = Object.fromEntries(searchParams);
        const received: Received = {
          path: pathname,
          query,
          headers: request.headers,
          body: body && JSON.parse(body),
        };
        provider.requests.push(received);
        const route = `${request.method ?? ''} ${pathname}`;
        const rejection = provider.refusals.shift();
        if (rejection === 'silence') return;
        if (rejection) response.writeHead(rejection.status, rejection.headers).end(rejection.body);
        else if (REQUESTS[route]?.safeParse(received).success) response.end(JSON.stringify(replies[route]));
        else response.writeHead(route in REQUESTS ? 400 : 404).end();
      });
    });
    return Object.assign(provider, server);
  }
}

function createReplies(pages: readonly Page[]): Record<string, object> {
  const hits = pages.map(({ title, url, text: content }) => ({ title, url, content, score: 0.9 }));
  let prose = '';
  const annotations = pages.map(({ title, url, text: sentence }) => {
    const start = (prose += `${sentence} `).length;
    prose += `([${title}](${url}))\n`;
    return { type: 'url_citation', url, title, start_index: start, end_index: prose.length - 1 };
  });
  return {
    'GET /res/v1/web/search': {
      type: 'search',
      web: { results: pages.map(({ title, url, text: description }) => ({ title, url, description })) },
    },
    'POST /search': { results: hits, answer: null },
    'GET /search': { results: hits, answers: [], suggestions: [], unresponsive_engines: [] },
    'POST /openai/v1/responses': {
      output: [
        { type: 'reasoning', summary: [] },
        { type: 'web_search_call', status: 'completed' },
        { type: 'message', content: [{ type: 'output_text', text: prose, annotations }] },
      ],
    },
  };
}
