import { defineResourceCollection, defineTool } from '@groundwork/contracts';
import * as z from 'zod';
import { ITERATION_TIMEOUT } from './config';
import {
  BUILT_IN_TEMPLATES,
  IterationResult,
  MAX_LISTED_PATHS,
  ProjectName,
  ProjectStatus,
  ProjectSummary,
} from './project';

const service = 'poc-runner';
const name = z.string().min(1).describe('The project.');

export const createProject = defineTool({
  service,
  name: 'create_project',
  command: 'project create <name>',
  description: 'Start a proof of concept. Then build it with test_project.',
  effect: 'write',
  timeoutClass: 'repository',
  audit: { after: 'project_created' },
  input: z.object({
    name: ProjectName.describe('A new name.'),
    template: z
      .string()
      .min(1)
      .optional()
      .describe(
        `${BUILT_IN_TEMPLATES.join(', ')}, a directory, a git URL, or a project to fork. Default: node or the plan's.`,
      ),
    discovery: z.string().optional().describe('A discovery whose plan to start from.'),
    folder: z.string().min(1).optional().describe('An empty directory to store it in.'),
  }),
  output: ProjectSummary.extend({
    path: z.string(),
    files: z.array(z.string()).describe(`The first ${MAX_LISTED_PATHS}. Its resource lists all.`),
    instructions: z.string().optional().describe('Its AGENTS.md.'),
  }),
});

export const listProjects = defineTool({
  service,
  name: 'list_projects',
  command: 'project list',
  description: 'List your proofs of concept. Use get_project_status for the details of one.',
  effect: 'read',
  input: z.object({
    filter: z
      .enum(['all', 'local', 'published', 'deployed'])
      .default('all')
      .describe('local: neither published nor deployed.'),
  }),
  output: z.object({ projects: z.array(ProjectSummary), total: z.int() }),
});

export const getProjectStatus = defineTool({
  service,
  name: 'get_project_status',
  command: 'project status <name>',
  description: "Show a project's tests, run, repository and deployment. It runs nothing.",
  effect: 'read',
  input: z.object({ name }),
  output: ProjectStatus,
});

export const testProject = defineTool({
  service,
  name: 'test_project',
  command: 'project test <name>',
  description:
    'Write files to a project, run its tests in a sandbox, and commit. A test file that has run is locked, so fix the code or add another.',
  effect: 'write',
  timeoutClass: ITERATION_TIMEOUT,
  input: z.object({
    name,
    files: z
      .array(z.strictObject({ path: z.string(), content: z.string().nullable() }))
      .default([])
      .describe('Whole files, by relative path. null deletes one.'),
    summary: z.string().max(200).optional().describe('The commit message.'),
  }),
  output: IterationResult,
});

export const unlockTest = defineTool({
  service,
  name: 'unlock_test',
  command: 'project unlock <name> <path>',
  description: 'Ask the user to allow one change to a locked file. Use it only when the test is wrong.',
  effect: 'write',
  input: z.object({ name, path: z.string().min(1).describe('A test or runner config.') }),
  output: z.object({ name: z.string(), path: z.string() }),
});

export const deleteProject = defineTool({
  service,
  name: 'delete_project',
  command: 'project delete <name>',
  description: 'Delete a project and its history. The user is asked first.',
  effect: 'destructive',
  timeoutClass: ITERATION_TIMEOUT,
  input: z.object({ name }),
  output: z.object({
    name: z.string(),
    keptFolder: z.string().optional().describe('A directory that the user chose is left as it is.'),
  }),
});

export const projectResources = defineResourceCollection({
  service,
  name: 'projects',
  uri: 'groundwork://projects/',
  description: 'A proof of concept: <name> lists its files, and <name>/<path> is one of them.',
  mimeType: 'text/plain',
  permission: { tool: getProjectStatus.name },
});
