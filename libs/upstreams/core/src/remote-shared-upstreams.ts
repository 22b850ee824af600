import type { Bus } from '@groundwork/bus';
import { type CallRequest, createCancelledError } from '@groundwork/calls';
import { type Arguments, type Contract, GroundworkError } from '@groundwork/contracts';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { callReadOnlyTool, callUpstreamTool, findUpstream, listReadOnlyTools } from './gateway-contracts';
import type { ReadOnlyToolInfo, ServerSelector, SharedServerInfo, SharedUpstreams } from './shared-upstreams';
import type { ToolCall } from './upstream';

/** The gateway applies each server's `timeoutSeconds`. This only bounds a call whose sender has died. */
const MAX_CALL_MS = 3_600_000;

/** Forwards a service's calls to the gateways' queue group. The gateway authorizes and audits them. */
export class RemoteSharedUpstreams implements SharedUpstreams {
  constructor(private readonly bus: Bus) {}

  findServer(server: ServerSelector, request: CallRequest): Promise<SharedServerInfo | undefined> {
    return this.send(findUpstream, { server }, request).then(
      (info) => (info as SharedServerInfo | null) ?? undefined,
    );
  }

  callTool(server: ServerSelector, call: ToolCall, request: CallRequest): Promise<CallToolResult> {
    return this.send(callUpstreamTool, { server, call }, request) as Promise<CallToolResult>;
  }

  listReadOnlyTools(patterns: readonly string[], request: CallRequest): Promise<ReadOnlyToolInfo[]> {
    return this.send(listReadOnlyTools, { patterns: [...patterns] }, request) as Promise<ReadOnlyToolInfo[]>;
  }

  callReadOnlyTool(serverName: string, call: ToolCall, request: CallRequest): Promise<CallToolResult> {
    return this.send(callReadOnlyTool, { serverName, call }, request) as Promise<CallToolResult>;
  }

  private async send<C extends Contract>(
    contract: C,
    input: Arguments<C>,
    { origin, signal = new AbortController().signal }: CallRequest,
  ): Promise<unknown> {
    if (signal.aborted) throw createCancelledError();
    try {
      return await this.bus.send(contract, input, { origin, signal, timeoutMs: MAX_CALL_MS });
    } catch (error) {
      if (!(error instanceof GroundworkError) || error.code !== 'SERVICE_UNAVAILABLE') throw error;
      throw new GroundworkError({
        code: 'SERVICE_UNAVAILABLE',
        message: `On NATS, services call upstream servers through a gateway. ${error.message}`,
        suggestion: 'Run "groundwork serve" with the same NATS_URL and the MCP file, then try again.',
      });
    }
  }
}
