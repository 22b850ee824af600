import { defineTool, ErrorPayload } from '@groundwork/contracts';
import * as z from 'zod';
import { WebPage } from './web';

export const Ecosystem = z.enum(['npm', 'pypi', 'go', 'cargo', 'maven', 'nuget', 'rubygems']);
export type Ecosystem = z.infer<typeof Ecosystem>;

export const enrichContext = defineTool({
  service: 'context-enricher',
  name: 'enrich_context',
  command: 'enrich',
  description:
    'Gather current library docs, Azure guidance and web results for errors. Use it before writing code against a library, or when stuck on an error.',
  effect: 'read',
  timeoutClass: 'repository',
  openWorld: true,
  input: z.object({
    dependencies: z
      .array(z.string().trim().min(1).max(300))
      .max(200)
      .default([])
      .describe('Packages, most important first, such as "express@5" or "pypi:fastapi".'),
    ecosystem: Ecosystem.default('npm').describe('The registry of unprefixed packages.'),
    topic: z.string().trim().max(300).optional().describe('What to look up in their docs.'),
    architectureNotes: z.string().optional().describe('Selects the Azure guidance; never sent out.'),
    errors: z
      .array(z.string().trim().min(1))
      .max(200)
      .default([])
      .describe('Error output to search the web for.'),
    maxBytes: z.int().min(2000).max(1_000_000).default(12_000).describe('The size budget of the result.'),
  }),
  output: z.object({
    libraries: z.array(
      z.object({
        name: z.string(),
        url: z.string().describe("The package's page."),
        libraryId: z.string().optional().describe("Context7's id for the docs."),
        docs: z.string().optional(),
      }),
    ),
    guidance: z.array(z.object({ topic: z.string(), text: z.string() })),
    errors: z.array(
      z.object({ query: z.string(), results: z.array(WebPage), answer: z.string().optional() }),
    ),
    skipped: z.array(ErrorPayload.extend({ part: z.enum(['libraries', 'guidance', 'errors']) })),
    truncated: z.boolean().describe('Whether the result was truncated to fit maxBytes.'),
  }),
});
