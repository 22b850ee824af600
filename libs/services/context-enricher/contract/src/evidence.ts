import * as z from 'zod';

export const SourceName = z.enum(['files', 'graph', 'environment', 'web']);
export type SourceName = z.infer<typeof SourceName>;

export const Evidence = z.object({
  source: SourceName,
  path: z.string().optional().describe('Relative to the project.'),
  url: z.string().optional(),
  startLine: z.int().optional(),
  endLine: z.int().optional(),
  title: z.string().optional().describe('The declaration, section, decision, probe or page.'),
  note: z.string().optional().describe('A caveat, such as that the record is superseded.'),
  excerpt: z.string(),
});
export type Evidence = z.infer<typeof Evidence>;

/** Formats the location of evidence as `src/a.ts:3-9` or a URL. Environment evidence has no location. */
export function formatCitation({ path, url, startLine, endLine = startLine }: Evidence): string | undefined {
  if (path === undefined || startLine === undefined) return path ?? url;
  return endLine === startLine ? `${path}:${startLine}` : `${path}:${startLine}-${endLine}`;
}
