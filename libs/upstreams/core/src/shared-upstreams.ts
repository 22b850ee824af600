import type { CallRequest } from '@groundwork/calls';
import type { CallToolResult, Tool } from '@modelcontextprotocol/client';
import type { ServerRole } from './server-source';
import type { ToolCall } from './upstream';

export type ServerSelector = { readonly name: string } | { readonly role: ServerRole };

/** What a service may know about a shared server. It holds no part of the definition. */
export interface SharedServerInfo {
  readonly name: string;
  /** An opaque cache key that changes whenever the server's definition or policy does. */
  readonly revision: string;
}

export interface ReadOnlyToolInfo extends Pick<Tool, 'name' | 'description' | 'inputSchema'> {
  readonly serverName: string;
  /** The name that clients and access rules use. */
  readonly exposedName: string;
}

/** The servers of the MCP files, as services use them: in this process, or through a gateway on NATS. */
export interface SharedUpstreams {
  findServer(selector: ServerSelector, request: CallRequest): Promise<SharedServerInfo | undefined>;
  /** Applies the server's policy but no access rule: the service's tool has already authorized the caller. */
  callTool(selector: ServerSelector, call: ToolCall, request: CallRequest): Promise<CallToolResult>;
  /** Lists the read-only tools whose exposed names match `patterns` and are granted to the caller. */
  listReadOnlyTools(patterns: readonly string[], request: CallRequest): Promise<ReadOnlyToolInfo[]>;
  /** Requires a read-only tool, and an access rule that grants it to the caller. */
  callReadOnlyTool(serverName: string, call: ToolCall, request: CallRequest): Promise<CallToolResult>;
}
