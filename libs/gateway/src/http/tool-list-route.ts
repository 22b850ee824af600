import type { Tool } from '@modelcontextprotocol/server';
import { RESULT_META } from '../mcp-server';
import type { Reply } from './reply';
import type { ToolListMessage } from './tool-messages';

const MODERN_FIELDS = { resultType: 'complete', ttlMs: 0, cacheScope: 'private', _meta: RESULT_META };

/** Each tool's JSON with a leading comma. It is cached by tool, because each caller may have a different list. */
const encodedTools = new WeakMap<Tool, Buffer>();

/**
 * The fast path for `tools/list`, which encodes each tool only once. Returns false if the SDK must serve the request.
 */
export function sendToolList({ id, era }: ToolListMessage, tools: readonly Tool[], reply: Reply): boolean {
  const needsWrapping = ({ outputSchema }: Tool): boolean =>
    outputSchema !== undefined && outputSchema.type !== 'object';
  if (era === 'legacy' && tools.some(needsWrapping)) return false;

  const result = { ...(era === 'modern' && MODERN_FIELDS), tools: [] };
  const frame = Buffer.from(JSON.stringify({ jsonrpc: '2.0', id, result }));
  const insertOffset = frame.lastIndexOf(']');
  const entries = tools.map((tool, index) => (index === 0 ? encodeTool(tool).subarray(1) : encodeTool(tool)));
  reply.sendJson(Buffer.concat([frame.subarray(0, insertOffset), ...entries, frame.subarray(insertOffset)]));
  return true;
}

function encodeTool(tool: Tool): Buffer {
  const cached = encodedTools.get(tool);
  if (cached) return cached;
  const bytes = Buffer.from(`,${JSON.stringify(tool)}`);
  encodedTools.set(tool, bytes);
  return bytes;
}
