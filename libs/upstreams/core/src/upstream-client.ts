import type { CallPipeline, CallRequest } from '@groundwork/calls';
import { getUpstreamPolicy, type UpstreamPolicy } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { runAuditedCall, UNAVAILABLE_TOOL } from './audited-call';
import type { ConnectionPool } from './connection-pool';
import type { ServerDefinition } from './server-definition';
import type { ReadOnlyToolInfo, ServerSelector, SharedServerInfo, SharedUpstreams } from './shared-upstreams';
import { type ToolCall, Upstream } from './upstream';

/** An upstream server, as a service calls it. Each call goes through the call pipeline and is audited. */
export interface UpstreamHandle {
  readonly name: string;
  callTool(call: ToolCall, request: CallRequest): Promise<CallToolResult>;
}

export interface SharedUpstreamHandle extends UpstreamHandle, SharedServerInfo {}

export interface PrivateUpstreamHandle extends UpstreamHandle {
  /** Connects if necessary. */
  listToolNames(request: CallRequest): Promise<string[]>;
  /** The server stops when its last handle is closed. */
  close(): Promise<void>;
}

export interface ReadOnlyTool extends ReadOnlyToolInfo {
  call(toolArguments: ToolCall['arguments'], request: CallRequest): Promise<CallToolResult>;
}

/** The only way for a service to call an upstream server. A process has one instance, which the host injects. */
export class UpstreamClient {
  constructor(
    private readonly pipeline: CallPipeline,
    private readonly pool: ConnectionPool,
    private readonly shared: SharedUpstreams,
  ) {}

  /** Finds a server of the MCP files, as they are now. Its tools need no access rule. */
  async findSharedServer(
    selector: ServerSelector,
    request: CallRequest,
  ): Promise<SharedUpstreamHandle | undefined> {
    const info = await this.shared.findServer(selector, request);
    return info && { ...info, callTool: (...args) => this.shared.callTool(selector, ...args) };
  }

  /** Lists the shared read-only tools that match `patterns`. Listing and calling each need the caller's grant. */
  async listReadOnlyTools(patterns: readonly string[], request: CallRequest): Promise<ReadOnlyTool[]> {
    return (await this.shared.listReadOnlyTools(patterns, request)).map((tool) => ({
      ...tool,
      call: (toolArguments, callRequest) =>
        this.shared.callReadOnlyTool(
          tool.serverName,
          { name: tool.name, arguments: toolArguments },
          callRequest,
        ),
    }));
  }

  /**
   * Returns a handle to a server that the calling service defines. It runs in this process, so its credential stays
   * here, and config.yaml's policies do not apply. Its calls are audited as `<policy.prefix>_<tool>`.
   */
  openPrivateServer(
    server: ServerDefinition,
    policy: Partial<UpstreamPolicy> & { readonly prefix: string },
  ): PrivateUpstreamHandle {
    const upstream = new Upstream(this.pool.acquireLease(server, 'definition'), {
      ...getUpstreamPolicy({}, server.name),
      ...policy,
    });
    return {
      name: server.name,
      callTool: (call, request) =>
        runAuditedCall(this.pipeline, upstream, call, request, {
          name: `${policy.prefix}_${call.name}`,
          permission: undefined,
        }),
      listToolNames: async (request) => {
        await upstream.waitUntilConnected(request).catch((error: unknown) => {
          if (error instanceof GroundworkError)
            this.pipeline.recordRejection(UNAVAILABLE_TOOL, request.origin, error);
          throw error;
        });
        return [...(upstream.supervisor.catalog?.tools.keys() ?? [])];
      },
      close: () => upstream.close(),
    };
  }
}
