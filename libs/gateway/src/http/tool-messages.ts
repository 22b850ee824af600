import type { IncomingHttpHeaders } from 'node:http';
import { ExactNumber, isJsonObject } from '@groundwork/json';
import {
  classifyInboundRequest,
  isJsonContentType,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import type { Era } from '../client-request';
import { roundClientMessage } from '../exact-numbers';

const MODERN_VERSION = '2026-07-28';

const Id = z.union([z.int(), z.string(), z.instanceof(ExactNumber)]);
/** Unlike z.record, this schema does not copy the object. */
const Fields = z.custom<Record<string, unknown>>(isJsonObject);
const Meta = Fields.refine(
  ({ progressToken }) => progressToken === undefined || Id.safeParse(progressToken).success,
).optional();
const Message = z.strictObject({
  jsonrpc: z.literal('2.0'),
  id: Id,
  method: z.literal('tools/call'),
  params: z.object({
    name: z.string(),
    arguments: Fields.optional(),
    _meta: Meta,
    requestState: z.string().optional(),
    inputResponses: Fields.optional(),
  }),
});
type Message = z.infer<typeof Message>;
const ListMessage = Message.extend({
  method: z.literal('tools/list'),
  params: z.strictObject({ _meta: Meta }).optional(),
});

export interface ToolListMessage extends Pick<Message, 'id'> {
  readonly era: Era;
}

export interface ToolCallMessage extends Pick<Message, 'id' | 'params'> {
  readonly era: Era;
  readonly traceparent: unknown;
}

/** Keyed by every input of the SDK's classification of a well-formed call. A client repeats them in each request. */
const eraCache = new LRUCache<string, Era>({
  maxSize: 1_000_000,
  sizeCalculation: (_era, key) => key.length,
});

export function getHeader(headers: IncomingHttpHeaders, name: string): string | undefined {
  return headers[name]?.toString();
}

/** Parses a well-formed `tools/call`. Returns undefined for any other request, which the SDK then serves or rejects. */
export function readToolCall(headers: IncomingHttpHeaders, body: unknown): ToolCallMessage | undefined {
  const message = Message.safeParse(body).data;
  const era = message && detectEra(message, headers);
  if (!era) return undefined;
  const { id, params } = message;
  return era === 'legacy' || headers['mcp-name'] === params.name
    ? { id, params, era, traceparent: params._meta?.traceparent ?? headers.traceparent }
    : undefined;
}

/** Parses a well-formed `tools/list`. Returns undefined for any other request. */
export function readToolList(headers: IncomingHttpHeaders, body: unknown): ToolListMessage | undefined {
  const message = ListMessage.safeParse(body).data;
  const era = message && detectEra(message, headers);
  return era && { id: message.id, era };
}

function detectEra(
  body: Message | z.infer<typeof ListMessage>,
  headers: IncomingHttpHeaders,
): Era | undefined {
  const { accept = '' } = headers;
  const acceptsBoth = accept.includes('application/json') && accept.includes('text/event-stream');
  if (!acceptsBoth || !isJsonContentType(headers['content-type'])) return undefined;

  const protocolVersionHeader = getHeader(headers, 'mcp-protocol-version');
  const mcpMethodHeader = getHeader(headers, 'mcp-method');
  const { progressToken, traceparent, tracestate, ...meta } = body.params?._meta ?? {};
  const key = JSON.stringify([body.method, protocolVersionHeader, mcpMethodHeader, meta]);
  const cachedEra = eraCache.get(key);
  if (cachedEra) return cachedEra;

  const { kind } = classifyInboundRequest({
    httpMethod: 'POST',
    protocolVersionHeader,
    mcpMethodHeader,
    body: roundClientMessage(body),
  });
  const hasValidHeaders =
    kind === 'modern'
      ? protocolVersionHeader === MODERN_VERSION && mcpMethodHeader !== undefined
      : protocolVersionHeader === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(protocolVersionHeader);
  if (kind === 'reject' || !hasValidHeaders) return undefined;
  eraCache.set(key, kind);
  return kind;
}
