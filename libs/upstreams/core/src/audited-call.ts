import { type CallPipeline, type CallRequest, type Operation, unwrapEnvelope } from '@groundwork/calls';
import type { CallToolResult, Tool } from '@modelcontextprotocol/client';
import { maskSecrets, type ServerDefinition } from './server-definition';
import type { ToolCall, Upstream } from './upstream';

/** The audit name of a call whose server is missing or unreachable, since the requested name is arbitrary. */
export const UNAVAILABLE_TOOL = 'unavailable_tool';

interface AuditedCallOptions extends Pick<Operation, 'name' | 'permission'> {
  /** Throws to reject a tool that the policy exposes. */
  readonly checkTool?: (tool: Tool) => void;
}

/** Runs a service's upstream call through `pipeline`, which also records a failure to connect. */
export async function runAuditedCall(
  pipeline: CallPipeline,
  upstream: Upstream,
  call: ToolCall,
  request: CallRequest,
  { name, permission, checkTool }: AuditedCallOptions,
): Promise<CallToolResult> {
  // The pipeline needs the tool's effect before it dispatches, and only the server's catalog declares that.
  const connecting = upstream.waitUntilConnected(request);
  await connecting.catch(() => undefined);
  const tool = upstream.supervisor.connection && upstream.supervisor.catalog?.tools.get(call.name);
  const operation: Operation<ToolCall, CallToolResult> = {
    name,
    permission,
    effect: !tool || tool.annotations?.readOnlyHint ? 'read' : 'write',
    authorise() {
      if (!tool) return;
      upstream.enforcePolicy(tool);
      checkTool?.(tool);
    },
    validate: () => call,
    async dispatch(validCall, dispatchRequest) {
      await connecting;
      return maskErrorResult(await upstream.callTool(validCall, dispatchRequest), upstream.server);
    },
    getOutcome: ({ isError }) => (isError ? 'UPSTREAM_FAILED' : 'success'),
  };
  return unwrapEnvelope(await pipeline.run(operation, call, request));
}

/** A server's error text may quote its credential. `result` is unvalidated. */
function maskErrorResult(result: CallToolResult, server: ServerDefinition): CallToolResult {
  const { content } = result as { content?: ({ text?: unknown } | null)[] };
  if (!result.isError || !Array.isArray(content)) return result;
  for (const block of content)
    if (typeof block?.text === 'string') block.text = maskSecrets(block.text, server);
  return result;
}
