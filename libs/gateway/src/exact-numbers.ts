import { ExactNumber, hasExactNumber, isJsonObject, NumberPlaceholders } from '@groundwork/json';
import { roundMessage } from '@groundwork/upstreams/mcp';
import type { CallToolResult, Server, Tool } from '@modelcontextprotocol/server';

/**
 * The SDK accepts only safe integers and strings as request ids and progress tokens, so other numbers are replaced by
 * string placeholders.
 */
export const idPlaceholders = new NumberPlaceholders();

/** Prepares a client's message, or batch, for the SDK. Its output must pass through `idPlaceholders.resolve`. */
export function roundClientMessage(message: unknown): unknown {
  if (!hasExactNumber(message)) return message;
  return Array.isArray(message)
    ? message.map(replaceIds).map(roundMessage)
    : roundMessage(replaceIds(message));
}

function replaceIds(message: unknown): unknown {
  if (!isJsonObject(message) || !('method' in message)) return message;
  const { params } = message;
  const request = replaceId(message, 'id');
  if (!isJsonObject(params)) return request;
  const meta = isJsonObject(params._meta) && { _meta: replaceId(params._meta, 'progressToken') };
  return { ...request, params: { ...replaceId(params, 'requestId'), ...meta } };
}

function replaceId(container: Record<string, unknown>, key: string): Record<string, unknown> {
  const id = container[key];
  return id instanceof ExactNumber ? { ...container, [key]: idPlaceholders.create(id) } : container;
}

/** Projects `result` to the era of `server`. The SDK alone would treat a top-level ExactNumber as an object. */
export function projectResult(
  server: Server,
  result: CallToolResult,
  outputSchema: Tool['outputSchema'],
): CallToolResult {
  const { structuredContent: number, content } = result;
  if (!(number instanceof ExactNumber)) return server.projectCallToolResult(result, outputSchema);
  const projected = server.projectCallToolResult({ ...result, structuredContent: null }, outputSchema);
  return {
    ...projected,
    ...(projected.content !== content && {
      content: projected.content.with(-1, { type: 'text', text: number.text }),
    }),
    structuredContent: projected.structuredContent === null ? number : { result: number },
  };
}
