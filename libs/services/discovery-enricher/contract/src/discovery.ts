import { WebPage } from '@groundwork/context-enricher/contract';
import { ErrorPayload } from '@groundwork/contracts';
import { Plan } from '@groundwork/poc-runner/contract';
import * as z from 'zod';

export const DiscoverySource = z.enum(['web', 'workiq']);
export type DiscoverySource = z.infer<typeof DiscoverySource>;

export const WebTopic = z.enum(['companyNews', 'competitors', 'industryTrends']);
export type WebTopic = z.infer<typeof WebTopic>;

export const WorkIqTopic = z.enum(['teamExpertise', 'collaborationPatterns', 'documentationGaps']);
export type WorkIqTopic = z.infer<typeof WorkIqTopic>;

export const TOPIC_TITLES: Readonly<Record<WebTopic | WorkIqTopic, string>> = {
  companyNews: 'Company news',
  competitors: 'Competitors',
  industryTrends: 'Industry trends',
  teamExpertise: 'Team expertise',
  collaborationPatterns: 'Collaboration patterns',
  documentationGaps: 'Documentation gaps',
};

/** Percentages. */
export const IDEA_WEIGHTS = { feasibility: 30, businessValue: 40, humanValue: 30 } as const;

const Score = z.number().min(1).max(10);

export const Idea = z.strictObject({
  title: z.string().trim().min(1),
  description: z.string().trim().default(''),
  feasibility: Score,
  businessValue: Score,
  humanValue: Score,
});
export type Idea = z.infer<typeof Idea>;

export const SkippedSource = ErrorPayload.omit({ details: true }).extend({
  source: DiscoverySource,
  topic: z.enum([...WebTopic.options, ...WorkIqTopic.options]).optional(),
});
export type SkippedSource = z.infer<typeof SkippedSource>;

const Lines = z.array(z.string());

export const DiscoveryRecord = z.object({
  id: z.string(),
  company: z.string(),
  industry: z.string().optional(),
  description: z.string(),
  challenges: Lines,
  constraints: Lines,
  successMeasures: Lines,
  enrichment: z.object({
    web: z.partialRecord(WebTopic, z.array(WebPage)).optional(),
    workiq: z
      .partialRecord(WorkIqTopic, z.object({ question: z.string(), answer: z.string() }))
      .optional()
      .describe("Confidential: keep it out of ideas, plans and a PoC's files."),
  }),
  sourcesUsed: z.array(DiscoverySource),
  enrichedAt: z.string().optional(),
  skipped: z.array(SkippedSource).describe('What the latest query of each source skipped, and why.'),
  consent: z
    .object({ by: z.string(), at: z.string(), subject: z.string() })
    .optional()
    .describe('To ask Work IQ about that subject.'),
  ideas: z.array(Idea.extend({ score: z.number() })).describe('Sorted by rank.'),
  choice: z.object({ title: z.string(), reason: z.string() }).optional(),
  plan: Plan.optional(),
  project: z.object({ name: z.string(), createdAt: z.string() }).optional(),
  createdAt: z.string(),
  updatedAt: z.string(),
});
export type DiscoveryRecord = z.infer<typeof DiscoveryRecord>;

export const Discovery = DiscoveryRecord.extend({
  stage: z.enum(['described', 'enriched', 'ideated', 'chosen', 'planned', 'scaffolded']),
  workIqJob: z.enum(['running', 'interrupted']).optional(),
  nextStep: z.string(),
});
export type Discovery = z.infer<typeof Discovery>;

/** The findings are most of a record, and an agent need not read them again after every change. */
export const ChangedDiscovery = Discovery.omit({ enrichment: true, skipped: true });
export type ChangedDiscovery = z.infer<typeof ChangedDiscovery>;
