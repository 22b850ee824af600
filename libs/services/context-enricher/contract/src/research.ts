import { defineTool, ErrorPayload, type Metric } from '@groundwork/contracts';
import * as z from 'zod';
import { Evidence, SourceName } from './evidence';

/** The arguments that select the repository. */
export const projectArguments = {
  project: z
    .string()
    .min(1)
    .optional()
    .describe(
      'A project named in the settings or, on your own machine, a directory. Omit it for the default project.',
    ),
  adrDirectory: z
    .string()
    .min(1)
    .optional()
    .describe('Read decision records only from this directory of the project.'),
};

export const DEFAULT_EVIDENCE_COUNT = 6;

const SourceReport = z.object({
  name: SourceName,
  status: z.enum(['answered', 'skipped', 'failed']),
  confidence: z.number(),
  durationMs: z.number(),
  error: ErrorPayload.optional(),
});
export type SourceReport = z.infer<typeof SourceReport>;

const ResearchAnswer = z.object({
  summary: z.string(),
  confidence: z.number().describe('From 0 to 1: how likely it is that the evidence answers the question.'),
  needsWebSearch: z
    .boolean()
    .describe('The confidence is under the threshold, no source failed, and the web was not searched.'),
  evidence: z.array(Evidence).describe('Sorted by relevance.'),
  unmatchedWords: z.array(z.string()).describe('Words of the question that occur in no source.'),
  sources: z.array(SourceReport),
  filesAnalysed: z.int(),
  nextSteps: z.array(z.string()),
});
export type ResearchAnswer = z.infer<typeof ResearchAnswer>;

const asked = ({ sources }: ResearchAnswer): SourceReport[] =>
  sources.filter(({ status }) => status !== 'skipped');

const metrics: Metric<ResearchAnswer>[] = [
  {
    name: 'research_source_duration_seconds',
    help: 'Queries to each source of research and how long they took, by outcome.',
    labelNames: ['source', 'outcome'],
    buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2, 10, 30],
    samples: (answer) =>
      asked(answer).map(({ name, error, durationMs }) => ({
        labels: { source: name, outcome: error?.code ?? 'success' },
        value: durationMs / 1000,
      })),
  },
  {
    name: 'research_confidence',
    help: 'The confidence of answers, overall and by source.',
    labelNames: ['source'],
    buckets: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1],
    samples: (answer) =>
      [
        { name: 'overall', confidence: answer.confidence },
        ...asked(answer).filter(({ error }) => !error),
      ].map(({ name, confidence }) => ({ labels: { source: name }, value: confidence })),
  },
];

export const research = defineTool({
  service: 'context-enricher',
  name: 'research',
  command: 'research <question>',
  description:
    'Answer a question about the repository with cited lines and a confidence. Use it to learn where something is done, why it was decided, or what is running, before you search by hand.',
  effect: 'read',
  openWorld: true,
  input: z.object({
    question: z.string().trim().min(1).describe('For example "where do we verify webhooks?".'),
    ...projectArguments,
    confidenceThreshold: z
      .number()
      .min(0)
      .max(1)
      .optional()
      .describe(
        'The confidence under which the question counts as unanswered: by default 0.6 or the setting.',
      ),
    webSearch: z
      .boolean()
      .optional()
      .describe('False disables the web fallback for this question. Only the settings can enable it.'),
    limit: z.int().min(1).max(50).default(DEFAULT_EVIDENCE_COUNT).describe('Maximum evidence items.'),
  }),
  output: ResearchAnswer,
  metrics,
});
