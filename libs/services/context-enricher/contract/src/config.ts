import { defineConfig, HttpUrl, OneOrMany, Seconds } from '@groundwork/contracts';
import * as z from 'zod';
import { CapabilityName } from './environment';
import { WebProviderName } from './web';

const decisions = z
  .string()
  .min(1)
  .optional()
  .describe(
    'The directory of decision records, relative to the project. By default the whole project is searched.',
  );

const NamedProject = z.preprocess(
  (project) => (typeof project === 'string' ? { path: project } : project),
  z.strictObject({
    path: z.string().min(1).describe('The project directory, relative to config.yaml.'),
    decisions,
  }),
);

const ResearchConfig = z.strictObject({
  confidenceThreshold: z
    .number()
    .min(0)
    .max(1)
    .default(0.6)
    .describe('The confidence below which a question counts as unanswered by the local sources.'),
  webFallback: z
    .boolean()
    .default(false)
    .describe('Send a question that the local sources cannot answer to the web search provider.'),
  answerBytes: z
    .int()
    .min(4000)
    .default(12_000)
    .describe('The size budget of an encoded result with the default evidence count.'),
  decisions: decisions.describe(
    "The directory of the default project's decision records. By default the whole project is searched.",
  ),
  projects: z
    .record(z.string(), NamedProject)
    .default({})
    .describe(
      'Additional projects, by the name that a call passes as `project`. Each is a directory path or an object with these keys.',
    ),
});

const Names = OneOrMany.default([]);

const EnvironmentConfig = z.strictObject({
  capabilities: z
    .array(CapabilityName)
    .default(CapabilityName.options)
    .describe('The capabilities that may be queried. An empty list disables the environment source.'),
  contexts: z
    .strictObject({
      kubernetes: Names.describe('The kubeconfig contexts that kubectl and oc may query on other machines.'),
      docker: Names.describe(
        'The remote Docker engines that may be queried: context names, or the value of DOCKER_HOST.',
      ),
      podman: Names.describe(
        'The remote Podman engines that may be queried: connection names, or the value of CONTAINER_HOST.',
      ),
    })
    .prefault({}),
  inventories: Names.describe(
    'Ansible inventories, relative to the project. They replace the detected inventories.',
  ),
  timeoutSeconds: Seconds.default(10).describe('The timeout for one command.'),
  outputBytes: z
    .int()
    .positive()
    .default(16_000_000)
    .describe("The maximum size of an inventory or of a command's output."),
});

const WebConfig = z.strictObject({
  provider: WebProviderName.optional().describe(
    'The web search provider. Defaults to `azure` if AZURE_AI_FOUNDRY_ENDPOINT is set; otherwise web search is disabled.',
  ),
  url: HttpUrl.optional().describe(
    'The URL of SearXNG or of the Foundry resource, or of a proxy for Brave or Tavily.',
  ),
  model: z.string().min(1).default('gpt-4.1').describe('For `azure`: the name of the model deployment.'),
  mcp: z
    .strictObject({
      server: z.string().min(1).describe('The name of an upstream server.'),
      tool: z.string().min(1).describe('The name of the search tool, without the server prefix.'),
      argument: z.string().min(1).default('query').describe('The argument that takes the query.'),
    })
    .optional()
    .describe('For `mcp`: the tool to call.'),
  timeoutSeconds: Seconds.default(20).describe('The timeout for one search.'),
});

const EnrichConfig = z.strictObject({
  libraries: z
    .int()
    .min(0)
    .default(8)
    .describe('The maximum number of dependencies that one call looks up in Context7.'),
  errors: z.int().min(0).default(3).describe('The maximum number of errors that one call searches for.'),
  timeoutSeconds: Seconds.default(40).describe('The timeout for one lookup, after which it is skipped.'),
});

const CacheConfig = z.strictObject({
  seconds: z
    .number()
    .min(0)
    .default(300)
    .describe('The TTL of cached environment and web results. 0 disables caching them.'),
  docsSeconds: z.number().min(0).default(3600).describe('The TTL of cached library docs and Azure guidance.'),
  bytes: z.int().min(0).default(32_000_000).describe('The maximum size of the cache. 0 disables it.'),
});

export const config = defineConfig({
  sections: {
    research: ResearchConfig.prefault({}),
    environment: EnvironmentConfig.prefault({}),
    web: WebConfig.prefault({}),
    enrich: EnrichConfig.prefault({}),
    cache: CacheConfig.prefault({}),
  },
  resolve({ web }, context): { web: z.infer<typeof WebConfig> } {
    // Only Foundry is selected by its variable alone. Another provider's key may be set for an unrelated program.
    if ((web.provider ?? 'azure') !== 'azure') return { web };
    const url = context.readVariable('AZURE_AI_FOUNDRY_ENDPOINT', HttpUrl);
    return { web: url === undefined ? web : { ...web, provider: 'azure', url } };
  },
});
