import * as z from 'zod';
import type { EmptyConfig, ServiceConfig } from './define-config';
import type { Prompt } from './define-prompt';
import type { Resource } from './define-resource';
import { type Contract, defineContract, type Tool } from './define-tool';

export const HealthCheck = z.object({
  name: z.string(),
  status: z.enum(['ok', 'warning', 'failed']),
  detail: z.string(),
  suggestion: z.string().optional(),
});
export type HealthCheck = z.infer<typeof HealthCheck>;

export function getWorstStatus(checks: readonly HealthCheck[]): HealthCheck['status'] {
  return (
    (['failed', 'warning'] as const).find((status) => checks.some((check) => check.status === status)) ?? 'ok'
  );
}

const NoInput = z.object({});
const HealthChecks = z.object({ checks: z.array(HealthCheck) });

interface ServiceDefinition<Config extends ServiceConfig, Tools extends Tool> {
  readonly name: string;
  /**
   * Tells an agent when to use which of the tools. It becomes part of the server's `instructions`, without the
   * sentences that name a tool which the caller lacks, so give each tool a sentence that names no other.
   */
  readonly instructions: string;
  readonly tools: readonly Tools[];
  readonly resources?: readonly Resource[];
  readonly prompts?: readonly Prompt[];
  readonly config?: Config;
  /** The names of the services whose contracts this service calls. */
  readonly calls?: readonly string[];
  /** The name of a health check. A replica is not ready while it fails. */
  readonly readyWhen?: string;
}

/** A service's manifest: everything that other processes know about it. */
export interface Service<
  Config extends ServiceConfig = ServiceConfig,
  Tools extends Tool = Tool,
> extends ServiceDefinition<Config, Tools> {
  readonly resources: readonly Resource[];
  readonly prompts: readonly Prompt[];
  readonly calls: readonly string[];
  readonly health: Contract<typeof NoInput, typeof HealthChecks>;
}

export function defineService<Tools extends Tool, Config extends ServiceConfig = EmptyConfig>(
  definition: ServiceDefinition<Config, Tools>,
): Service<Config, Tools> {
  return {
    resources: [],
    prompts: [],
    calls: [],
    ...definition,
    health: defineContract({
      service: definition.name,
      name: 'health',
      effect: 'read',
      permission: { tool: 'get_health' },
      input: NoInput,
      output: HealthChecks,
    }),
  };
}

/** Returns the contract of the tool `name` with its exact type, so that a contract library need not export each tool. */
export function getTool<Tools extends Tool, Name extends Tools['name']>(
  manifest: Service<ServiceConfig, Tools>,
  name: Name,
): Extract<Tools, { name: Name }> {
  const tool = manifest.tools.find(
    (candidate): candidate is Extract<Tools, { name: Name }> => candidate.name === name,
  );
  if (!tool) throw new Error(`The manifest of ${manifest.name} has no tool "${name}".`);
  return tool;
}
