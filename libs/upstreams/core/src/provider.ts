import type { LoginSettings } from '@groundwork/auth';
import type { CallRequest } from '@groundwork/calls';
import type { Logger } from '@groundwork/telemetry';
import type { Prompt, Resource, ResourceTemplateType, Result, Tool } from '@modelcontextprotocol/client';
import type { ServerDefinition } from './server-definition';
import type { UpstreamError } from './upstream-error';

/** Connects to one type of upstream server. Whatever its protocol, it presents the server in MCP's data types. */
export interface UpstreamProvider {
  supportsServer(server: ServerDefinition): boolean;
  /** Throws an UpstreamError. */
  openConnection(options: ConnectionOptions): Promise<UpstreamConnection>;
}

export interface ConnectionOptions {
  readonly server: ServerDefinition;
  /** The maximum size of each response and each list. */
  readonly resultBytes: number;
  readonly log: Logger;
  /** Locates the credentials that `groundwork login <server>` stored. If it is unset, none is used. */
  readonly logins?: LoginSettings;
  /** Closes the connection, or aborts the handshake. */
  readonly signal: AbortSignal;
  readonly onCatalogChanged: () => void;
  /** Receives a list that arrived after `readCatalog` had returned. */
  readonly onLateList: (list: Partial<PromptsAndResources>) => void;
  readonly onResourceUpdated: (uri: string) => void;
  readonly onDisconnect: (error: UpstreamError) => void;
}

/** One session with a server, shared by concurrent calls. */
export interface UpstreamConnection {
  readCatalog(): Promise<UpstreamCatalog>;
  /** Throws an UpstreamError, or a GroundworkError for a cancellation or an error response from the server. */
  sendRequest(
    message: UpstreamRequest,
    request: CallRequest,
    timeoutSeconds: number,
    tool?: Tool,
  ): Promise<Result>;
  /** Subscribes to updates of the resource at `uri`, and returns a function that unsubscribes. */
  subscribe(uri: string): Promise<() => Promise<unknown>>;
  /** Requests in flight fail with `error`. */
  close(error?: UpstreamError): Promise<void>;
}

export interface UpstreamRequest {
  readonly method: string;
  readonly params: Record<string, unknown> & { _meta?: Record<string, unknown> };
}

export interface PromptsAndResources {
  readonly prompts: readonly Prompt[];
  readonly resources: readonly Resource[];
  readonly templates: readonly ResourceTemplateType[];
}

/** Everything that one server lists. */
export interface UpstreamCatalog extends PromptsAndResources {
  readonly serverName: string | undefined;
  readonly instructions: string | undefined;
  readonly hasResources: boolean;
  readonly hasCompletions: boolean;
  /** Keyed by unprefixed name. */
  readonly tools: ReadonlyMap<string, Tool>;
  /** The names of the tools whose definitions violate the MCP schema. */
  readonly malformedTools: readonly string[];
}
