import type * as z from 'zod';

/**
 * `read` changes nothing, so it may be retried. `write` adds or updates, and `destructive` may remove or
 * overwrite; neither is ever retried.
 */
export type Effect = 'read' | 'write' | 'destructive';

/** The setting that bounds a call: `limits.querySeconds`, `limits.repositorySeconds`, or one of the service's. */
export type TimeoutClass = 'query' | 'repository' | ServiceTimeout;

interface ServiceTimeout {
  /** The key under `limits`, which the service's config declares. */
  readonly limit: `${string}Seconds`;
  /** Also used by a calling service's process, which does not load that config, when the key is not in the file. */
  readonly defaultSeconds: number;
}

/** What an access rule must grant to a caller. */
export interface Permission {
  readonly tool: string;
  readonly project?: string;
  /** Set for an upstream's or a plugin's tool: the upstream's prefix, which may be empty, or the plugin's name. */
  readonly prefix?: string;
}

/** What a contract adds to the audit log, besides the events of every call. */
export interface AuditOptions {
  /** The contract is not a tool, so it is omitted from the usage summary. */
  readonly internal?: true;
  readonly before?: 'deploy_started';
  readonly after?: 'project_created';
}

/** An operation that a service handles. A bare contract is internal: services can call it, and it is never listed. */
export interface Contract<In extends z.ZodObject = z.ZodObject, Out extends z.ZodType = z.ZodType> {
  readonly service: string;
  readonly name: string;
  readonly effect: Effect;
  /** Defaults to `query`. */
  readonly timeoutClass?: TimeoutClass;
  /** Defaults to the tool of the same name, so an internal contract names the tool that it works for. */
  readonly permission?: Permission;
  readonly audit?: AuditOptions;
  /** Set when the contract was built from a plugin's announcement, so that Groundwork cannot start its service. */
  readonly isPlugin?: boolean;
  readonly input: In;
  readonly output: Out;
}

/** A contract that agents see as an MCP tool, and users as a command. */
export interface Tool<
  In extends z.ZodObject = z.ZodObject,
  Out extends z.ZodType = z.ZodType,
  Name extends string = string,
> extends Contract<In, Out> {
  readonly name: Name;
  /** Command words, then the input fields that are positional: `process get <name>`. The rest become flags. */
  readonly command: string;
  /** An argument of `{path, content}` items, for which the command also takes the paths of local files. */
  readonly localFiles?: string;
  /** Says when to use the tool. Its first sentence is the command's summary. */
  readonly description: string;
  /** Whether the tool calls external services. */
  readonly openWorld?: boolean;
  /** Whether every signed-in caller may use it without an access rule. */
  readonly grantedByDefault?: boolean;
  readonly metrics?: readonly Metric<z.output<Out>>[];
}

/** A histogram that the gateway fills from a tool's results. */
export interface Metric<Result> {
  readonly name: string;
  readonly help: string;
  readonly labelNames: readonly string[];
  readonly buckets: number[];
  samples(result: Result): { readonly labels: Record<string, string>; readonly value: number }[];
}

/** What a caller passes. */
export type Arguments<C extends Contract> = z.input<C['input']>;
/** What a handler receives: the arguments, validated and with defaults filled in. */
export type Input<C extends Contract> = z.output<C['input']>;
export type Output<C extends Contract> = z.output<C['output']>;

export function defineContract<In extends z.ZodObject, Out extends z.ZodType>(
  contract: Contract<In, Out>,
): Contract<In, Out> {
  return { ...contract, audit: { ...contract.audit, internal: true } };
}

export function defineTool<In extends z.ZodObject, Out extends z.ZodType, Name extends string>(
  tool: Tool<In, Out, Name>,
): Tool<In, Out, Name> {
  return tool;
}
