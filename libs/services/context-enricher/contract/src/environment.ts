import { defineTool, ErrorPayload } from '@groundwork/contracts';
import * as z from 'zod';

export const CapabilityName = z.enum(['kubernetes', 'openshift', 'docker', 'podman', 'ansible', 'host']);
export type CapabilityName = z.infer<typeof CapabilityName>;

export const inspectEnvironment = defineTool({
  service: 'context-enricher',
  name: 'inspect_environment',
  command: 'environment [question]',
  description:
    'See what is running in Kubernetes, OpenShift, Docker or Podman, what Ansible manages, and what the host is. Use it for live state, not for code; it only reads.',
  effect: 'read',
  input: z.object({
    question: z
      .string()
      .trim()
      .optional()
      .describe('Such as "which pods are failing?". Omit for an overview.'),
    capabilities: z.array(CapabilityName).min(1).optional().describe('Query only these.'),
    project: z.string().min(1).optional().describe('The project whose inventories to read.'),
    limit: z.int().min(1).max(1000).default(25).describe('Maximum facts per report.'),
    fresh: z.boolean().default(false).describe('Bypass the cache.'),
  }),
  output: z.object({
    reports: z.array(
      z.object({
        capability: CapabilityName,
        context: z.string().describe('The cluster, engine, inventory or machine that was queried.'),
        probe: z.string().describe('What was listed, such as "pods".'),
        facts: z.array(z.record(z.string(), z.string())).describe('Rows that match the question come first.'),
        total: z.int(),
        observedAt: z.string(),
      }),
    ),
    skipped: z.array(ErrorPayload.extend({ capability: CapabilityName, context: z.string().optional() })),
    message: z.string().optional().describe('Why the result is empty.'),
  }),
});
