import { defineContract, defineTool } from '@groundwork/contracts';
import { Plan } from '@groundwork/poc-runner/contract';
import * as z from 'zod';
import { DISCOVERY_TIMEOUT } from './config';
import { ChangedDiscovery, Discovery, DiscoveryRecord, DiscoverySource, Idea } from './discovery';

const service = 'discovery-enricher';
const id = z.string().describe('Its id.');
const Text = z.string().trim();
const list = (meaning: string): z.ZodOptional<z.ZodArray<z.ZodString>> =>
  z.array(Text).optional().describe(meaning);

export const startDiscovery = defineTool({
  service,
  name: 'start_discovery',
  command: 'discovery start',
  description: "Record a company's business problem. It is the first step to a PoC.",
  effect: 'write',
  input: z.object({
    company: Text.min(1).describe('Its name alone.'),
    description: Text.min(1).describe('The problem.'),
    industry: Text.optional().describe('As in "retail".'),
    challenges: list('What hurts.'),
    constraints: list('What must hold.'),
    successMeasures: list('What to reach.'),
  }),
  output: ChangedDiscovery,
});

export const updateDiscovery = defineTool({
  service,
  name: 'update_discovery',
  command: 'discovery update <id>',
  description: 'Change a discovery. Lists are appended to.',
  effect: 'write',
  input: startDiscovery.input.partial().extend({
    id,
    remove: list('List items, or titles of ideas.'),
    withdrawConsent: z.boolean().optional().describe("Also deletes Work IQ's findings."),
  }),
  output: ChangedDiscovery,
});

export const getDiscovery = defineTool({
  service,
  name: 'get_discovery',
  command: 'discovery get <id>',
  description: 'Read a discovery in full. It names the next step.',
  effect: 'read',
  input: z.object({ id }),
  output: Discovery,
});

export const listDiscoveries = defineTool({
  service,
  name: 'list_discoveries',
  command: 'discovery list',
  description: 'List your discoveries. The latest is first.',
  effect: 'read',
  input: z.object({}),
  output: z.object({
    discoveries: z.array(Discovery.pick({ id: true, company: true, stage: true, updatedAt: true })),
    total: z.int(),
  }),
});

export const enrichDiscovery = defineTool({
  service,
  name: 'enrich_discovery',
  command: 'discovery enrich <id>',
  description: 'Gather news, competitors and trends for a discovery. It is optional.',
  effect: 'write',
  timeoutClass: DISCOVERY_TIMEOUT,
  openWorld: true,
  input: z.object({
    id,
    sources: z
      .array(DiscoverySource)
      .min(1)
      .default(['web'])
      .describe("workiq (Microsoft 365) asks the user's consent."),
  }),
  output: Discovery,
});

export const planPoc = defineTool({
  service,
  name: 'plan_poc',
  command: 'discovery plan <id>',
  description:
    "Rank a discovery's ideas, choose one and store its plan. A configured model writes what is missing.",
  effect: 'write',
  timeoutClass: DISCOVERY_TIMEOUT,
  input: z.object({
    id,
    ideas: z.array(Idea).optional().describe('Added, or replaced by title.'),
    rankOnly: z.boolean().optional().describe('Choose none yet.'),
    choice: z
      .preprocess((given) => (typeof given === 'number' ? String(given) : given), Text)
      .optional()
      .describe('Title or rank. Default: rank 1.'),
    reason: Text.optional().describe('The rationale.'),
    plan: Plan.optional().describe('For the choice.'),
  }),
  output: ChangedDiscovery,
});

export const deleteDiscovery = defineTool({
  service,
  name: 'delete_discovery',
  command: 'discovery delete <id>',
  description: 'Delete a discovery. The user is asked.',
  effect: 'destructive',
  input: z.object({ id }),
  output: z.object({ id: z.string() }),
});

/** The fields of a discovery that may be included in a proof of concept. */
export const getPocBrief = defineContract({
  service,
  name: 'get_poc_brief',
  effect: 'read',
  permission: { tool: planPoc.name },
  input: z.object({ id }),
  output: z.object({
    goal: z.string(),
    constraints: z.array(z.string()),
    plan: Plan.optional(),
  }),
});

export const recordProject = defineContract({
  service,
  name: 'record_project',
  effect: 'write',
  permission: { tool: planPoc.name },
  input: z.object({ id, project: DiscoveryRecord.shape.project.unwrap() }),
  output: z.object({}),
});
