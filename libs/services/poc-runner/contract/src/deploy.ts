import { defineTool } from '@groundwork/contracts';
import * as z from 'zod';
import { ITERATION_TIMEOUT } from './config';
import { ProjectSummary } from './project';

const WorkerName = z
  .string()
  .refine(
    (name) => /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/.test(name),
    'must be up to 63 lower-case letters, digits and "-"',
  );

export const deployProject = defineTool({
  service: 'poc-runner',
  name: 'deploy_project',
  command: 'project deploy <name>',
  description: 'Deploy a Cloudflare Worker project to a public URL. Check it with dryRun first.',
  effect: 'destructive',
  timeoutClass: ITERATION_TIMEOUT,
  openWorld: true,
  input: z.object({
    name: z.string().min(1).describe('The project.'),
    worker: WorkerName.optional().describe("Worker name. Initially the project's."),
    dryRun: z.boolean().default(false).describe('Only check that it builds.'),
  }),
  output: z.object({
    name: z.string(),
    worker: z.string(),
    dryRun: z.boolean(),
    bytes: z.int().describe('The size of the bundle, with its assets.'),
    url: z.string().optional(),
    version: z.string().optional(),
    commit: z.string().optional(),
    tests: ProjectSummary.shape.status.optional().describe('The SHA of the commit that was sent.'),
  }),
});
