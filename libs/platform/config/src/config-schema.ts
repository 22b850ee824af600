import { HttpUrl, OneOrMany, Seconds } from '@groundwork/contracts';
import * as z from 'zod';
import { AccessConfig, AuditConfig } from './access-config';
import { AuthConfig } from './auth-config';
import { ModelConfig } from './model-config';
import { SandboxConfig } from './sandbox-config';
import { StoreConfig } from './store-config';

const MB = 1_000_000;
export const CONFIG_VERSION = 1;

export const LogLevel = z.enum(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent']);
export type LogLevel = z.infer<typeof LogLevel>;

const defineLimit = (defaultValue: number, description: string): z.ZodDefault<z.ZodInt> =>
  z.int().positive().default(defaultValue).describe(description);

const defineSeconds = (defaultValue: number, description: string): z.ZodDefault<z.ZodNumber> =>
  Seconds.default(defaultValue).describe(description);

export const Limits = z.strictObject({
  requestBytes: defineLimit(8 * MB, 'The maximum size of a request.'),
  // Just under the 10 MiB that the MCP SDK's stdio client reads, which leaves room for the JSON-RPC frame.
  resultBytes: defineLimit(10_400_000, 'The maximum size of an encoded result.'),
  queryCharacters: defineLimit(4000, 'The maximum length of a question or query.'),
  documentBytes: defineLimit(32 * MB, 'The maximum size of a markdown document.'),
  sourceFileBytes: defineLimit(2 * MB, 'The maximum size of an indexed project file.'),
  mcpFileBytes: defineLimit(
    32 * MB,
    'The maximum size of an MCP config file, or of an env file that it names.',
  ),
  projectFiles: defineLimit(200_000, 'The maximum number of files in a project or handbook.'),
  callsInFlight: defineLimit(1000, 'The maximum number of concurrent calls in one process.'),
  unreadBytes: defineLimit(
    1000 * MB,
    'The maximum size of unread output that a gateway spools to disk for HTTP clients.',
  ),
  subscriptions: defineLimit(
    1000,
    'The maximum number of notification streams and resource subscriptions of one caller at one gateway.',
  ),
  querySeconds: defineSeconds(30, 'The timeout for a query.'),
  repositorySeconds: defineSeconds(60, 'The timeout for a repository operation.'),
});
export type Limits = z.infer<typeof Limits>;

const Patterns = OneOrMany.default([]);

const UpstreamPolicy = z.strictObject({
  allow: Patterns.describe('Tools to expose although they are not read-only. `*` matches any text.'),
  deny: Patterns.describe('Tools never to expose. It overrides `allow`.'),
  trustUnannotated: z
    .boolean()
    .default(false)
    .describe('Treat tools with no `readOnlyHint` as readable, but never as retryable.'),
  prefix: z
    .string()
    .optional()
    .describe('What its tools\' names start with: the server\'s name by default, or "" for nothing.'),
  timeoutSeconds: Seconds.optional().describe('The idle timeout of a call: 60 by default.'),
  retries: z
    .int()
    .min(0)
    .max(10)
    .default(1)
    .describe('How many times an idempotent call is retried after a transient failure.'),
});
export type UpstreamPolicy = z.infer<typeof UpstreamPolicy>;

export function getUpstreamPolicy(policies: ConfigFile['upstreams'], server: string): UpstreamPolicy {
  const policy = (Object.hasOwn(policies, server) ? policies[server] : undefined) ?? UpstreamPolicy.parse({});
  // A policy whose name differs only in case does not apply, except for its `deny`, which must not fail open.
  const deny = Object.entries(policies).flatMap(([name, policy]) =>
    name.toLowerCase() === server.toLowerCase() ? policy.deny : [],
  );
  return { ...policy, deny };
}

/** The platform's keys. `createConfigSchema` adds those of the services. */
export const ConfigFile = z.strictObject({
  version: z.literal(CONFIG_VERSION).default(CONFIG_VERSION).describe('The version of this format.'),
  logLevel: LogLevel.optional().describe('The least severe level that is logged.'),
  natsUrl: z.string().optional().describe('The NATS servers, separated by commas.'),
  http: z
    .strictObject({
      host: z.string().default('127.0.0.1').describe('The address that `serve` listens on.'),
      port: z.int().min(0).max(65_535).default(8080).describe('The port that `serve` listens on.'),
      internalPort: z
        .int()
        .min(0)
        .max(65_535)
        .optional()
        .describe('A port for the probes and for metrics without a token.'),
      publicUrl: HttpUrl.optional().describe('The URL that clients use, when it is not on loopback.'),
    })
    .prefault({}),
  signIn: AuthConfig.prefault({}),
  gateway: z
    .strictObject({
      lazyTools: z
        .boolean()
        .default(false)
        .describe('Offer `search_tools` and `call_tool` instead of the upstream tools.'),
      startupSeconds: defineSeconds(5, 'How long the first listing waits for the upstream servers.'),
    })
    .prefault({}),
  access: AccessConfig.prefault({}),
  audit: AuditConfig.prefault({}),
  upstreams: z
    .record(z.string(), UpstreamPolicy)
    .default({})
    .describe('The policy for each upstream server, by name.'),
  store: StoreConfig.prefault({}),
  model: ModelConfig.prefault({}),
  sandbox: SandboxConfig.prefault({}),
  limits: Limits.prefault({}),
});
export type ConfigFile = z.infer<typeof ConfigFile>;
