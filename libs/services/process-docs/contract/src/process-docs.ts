import { defineResource, defineResourceCollection, defineService, defineTool } from '@groundwork/contracts';
import * as z from 'zod';
import { config } from './config';

const service = 'process-docs';

export const DocumentSummary = z.object({
  name: z.string(),
  title: z.string(),
  description: z.string(),
  path: z.string(),
});
export type DocumentSummary = z.infer<typeof DocumentSummary>;

const ProcessDocument = DocumentSummary.extend({
  metadata: z.record(z.string(), z.string()).optional().describe('The rest of its front matter.'),
  content: z.string(),
  modifiedAt: z.string(),
  warning: z.string().optional().describe('The parts of the file that could not be parsed.'),
  nextCursor: z.string().optional().describe('Present when the document has another page.'),
});

const message = z.string().optional().describe('Why the result is empty.');
const warnings = z
  .array(z.object({ path: z.string(), message: z.string() }))
  .optional()
  .describe('Files that were skipped or only partly parsed.');

const cursor = z.string().optional().describe('The nextCursor of the previous result.');
const listRequest = z.object({ folder: z.string().optional().describe('A directory filter.'), cursor });
const page = { total: z.int(), nextCursor: z.string().optional(), message, warnings };

function createDocumentInput(example: string): z.ZodObject<{
  name: z.ZodString;
  section: z.ZodOptional<z.ZodString>;
  cursor: typeof cursor;
}> {
  return z.object({
    name: z.string().min(1).describe(`Its name, file name or title. For example "${example}".`),
    section: z.string().optional().describe('A heading, to read only that section.'),
    cursor,
  });
}

export const listProcesses = defineTool({
  service,
  name: 'list_processes',
  command: 'process list',
  description:
    "List the team's procedures, without their content. To answer a question, use search_processes instead.",
  effect: 'read',
  grantedByDefault: true,
  input: listRequest,
  output: z.object({ processes: z.array(DocumentSummary), ...page }),
});

export const getProcess = defineTool({
  service,
  name: 'get_process',
  command: 'process get <name>',
  description: "Read one of the team's procedures in full. If you don't know its name, use search_processes.",
  effect: 'read',
  grantedByDefault: true,
  input: createDocumentInput('code-review'),
  output: ProcessDocument,
});

export const searchProcesses = defineTool({
  service,
  name: 'search_processes',
  command: 'process search <query>',
  description:
    "Search the team's procedures by keywords or a whole question. Use it before you review, release, deploy or handle an incident, then read the best hit with get_process.",
  effect: 'read',
  grantedByDefault: true,
  input: z.object({
    query: z.string().trim().min(1).describe('For example "how do we roll back a release?".'),
    limit: z.int().min(1).max(50).optional().describe('By default, weak matches are omitted.'),
  }),
  output: z.object({
    results: z.array(DocumentSummary.extend({ score: z.number(), snippet: z.string(), line: z.int() })),
    unmatchedWords: z.array(z.string()).optional().describe('Words of the query that no procedure has.'),
    message: z.string().optional().describe('Why the results are empty or incomplete.'),
  }),
});

export const listChecklists = defineTool({
  service,
  name: 'list_checklists',
  command: 'checklist list',
  description: "List the team's checklists, without their content. Use it to find the one that fits a task.",
  effect: 'read',
  grantedByDefault: true,
  input: listRequest,
  output: z.object({ checklists: z.array(DocumentSummary), ...page }),
});

export const getChecklist = defineTool({
  service,
  name: 'get_checklist',
  command: 'checklist get <name>',
  description:
    "Read one of the team's checklists. Use it before you call a task done; list_checklists gives the names.",
  effect: 'read',
  grantedByDefault: true,
  input: createDocumentInput('pull-request'),
  output: ProcessDocument,
});

export const agentsContext = defineResource({
  service,
  name: 'agents_context',
  uri: 'agents://context',
  description: "The project's standing instructions for coding agents, from AGENTS.md and CLAUDE.md.",
  // These files belong to the repository, so the default handbook grant does not cover them.
  permission: { tool: 'research', project: 'default' },
  mimeType: 'text/markdown',
});

export const processResources = defineResourceCollection({
  service,
  name: 'processes',
  uri: 'groundwork://processes/',
  permission: { tool: getProcess.name },
  description: "One of the team's procedures.",
  mimeType: 'text/markdown',
});

export const checklistResources = defineResourceCollection({
  service,
  name: 'checklists',
  uri: 'groundwork://checklists/',
  permission: { tool: getChecklist.name },
  description: "One of the team's checklists.",
  mimeType: 'text/markdown',
});

export const processDocs = defineService({
  name: service,
  instructions: [
    'Read the resource agents://context before you start work on the project.',
    'To learn how this team does something (reviews, releases, incidents, conventions), call search_processes with the question, then get_process for the best hit, and follow that procedure over your own habits. list_processes shows all that there is.',
    'Before you call a task done, find its checklist with list_checklists and go through it with get_checklist.',
  ].join('\n'),
  tools: [listProcesses, getProcess, searchProcesses, listChecklists, getChecklist],
  resources: [agentsContext, processResources, checklistResources],
  config,
});
