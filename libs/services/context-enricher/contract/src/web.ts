import { defineTool } from '@groundwork/contracts';
import * as z from 'zod';

export const WebProviderName = z.enum(['azure', 'brave', 'tavily', 'searxng', 'mcp']);
export type WebProviderName = z.infer<typeof WebProviderName>;

export const WebPage = z.object({ title: z.string(), url: z.string(), snippet: z.string() });
export type WebPage = z.infer<typeof WebPage>;

export const searchWeb = defineTool({
  service: 'context-enricher',
  name: 'search_web',
  command: 'web <query>',
  description:
    "Search the public web with the user's search provider. Use it for what the repository cannot know; the query leaves the machine, so keep private code out of it.",
  effect: 'read',
  openWorld: true,
  input: z.object({
    query: z.string().trim().min(1).describe('What to search for.'),
    limit: z.int().min(1).max(20).default(5).describe('Maximum pages to return.'),
    recency: z.enum(['day', 'week', 'month', 'year']).optional().describe('Prefer pages this recent.'),
  }),
  output: z.object({
    provider: WebProviderName,
    results: z.array(WebPage),
    answer: z.string().optional().describe("The provider's generated answer, if any."),
  }),
});
