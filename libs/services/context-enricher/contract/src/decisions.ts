import { defineTool } from '@groundwork/contracts';
import * as z from 'zod';
import { projectArguments } from './research';

const paths = z.array(z.string()).optional();

const Decision = z.object({
  path: z.string(),
  title: z.string(),
  status: z
    .string()
    .describe(
      'accepted, proposed, draft, rejected, deprecated, superseded, unknown, or the text in the record.',
    ),
  date: z.string().optional(),
  supersedes: paths,
  supersededBy: paths,
  amends: paths,
  amendedBy: paths,
  links: paths.describe('The other records that it refers to.'),
  files: paths.describe('The files, directories and globs that it names.'),
  technologies: z.array(z.string()).optional(),
});
export type Decision = z.infer<typeof Decision>;

export const listDecisions = defineTool({
  service: 'context-enricher',
  name: 'list_decisions',
  command: 'decision list',
  description:
    "List the project's decision records (ADRs), with their status and links. Use it to see what governs a file before you change it; to learn why, use research.",
  effect: 'read',
  input: z.object({
    status: z.string().trim().min(1).optional().describe('Filter by status, such as "accepted".'),
    file: z.string().trim().min(1).optional().describe('Filter by a governed file or directory.'),
    mermaid: z.boolean().optional().describe('Also return a Mermaid flowchart.'),
    cursor: z.string().optional().describe('The nextCursor of the previous result.'),
    ...projectArguments,
  }),
  output: z.object({
    decisions: z.array(Decision),
    total: z.int(),
    nextCursor: z.string().optional(),
    mermaid: z.string().optional(),
    message: z.string().optional().describe('Why the result is empty.'),
  }),
});
