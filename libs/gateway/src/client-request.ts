import { randomUUID } from 'node:crypto';
import type { Caller, CallRequest, ElicitationRequest, ElicitationResult } from '@groundwork/calls';
import type { Limits } from '@groundwork/config';
import { restoreNumbers, roundNumbers } from '@groundwork/json';
import type { ToolCall } from '@groundwork/upstreams/core';
import {
  type CallToolRequestParams,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  specTypeSchemas,
} from '@modelcontextprotocol/server';

/** How long the user has to respond to an elicitation. */
export const ELICITATION_TIMEOUT_MS = 600_000;

/**
 * Returns the maximum size of a request that is read. A request slightly over `requestBytes` is still read, so that
 * the tool can return TOO_LARGE, which the model sees. A larger one is rejected unread, because parsed JSON can take
 * forty times the memory of its text.
 */
export function getMaxReadBytes({ requestBytes }: Limits): number {
  return 1.5 * requestBytes + 65_536;
}

export type Era = 'legacy' | 'modern';

export type ElicitationSupport = ClientCapabilities['elicitation'];

interface BaseClientRequest extends Omit<CallRequest, 'origin' | 'elicit'> {
  readonly caller: Caller;
  readonly traceparent: unknown;
  /** Returns the elicitation modes that the client supports. It is lazy because it may compute a hash. */
  readonly getElicitationSupport: () => ElicitationSupport;
}

/** A request from a 2025-era client, which receives elicitations while the request stays open. */
interface LegacyRequest extends BaseClientRequest {
  readonly era: 'legacy';
  /** True if the client supports no elicitation mode. The fast path leaves it unset to avoid a hash for each call. */
  readonly lacksElicitation?: boolean;
  readonly send: (elicitationRequest: ElicitationRequest) => Promise<ElicitationResult>;
}

/** A request from a 2026-07-28 client, which receives elicitations as a result and retries with `inputResponses`. */
export interface ModernRequest extends BaseClientRequest {
  readonly era: 'modern';
  readonly requestState: unknown;
  readonly inputResponses: Readonly<Record<string, unknown>> | undefined;
}

/** The fields of a retried request that are needed to resume the suspended call. */
export type Continuation = Omit<ModernRequest, 'era' | 'getElicitationSupport' | 'traceparent'>;

/** One MCP request from a client, independent of the transport. */
export type ClientRequest = LegacyRequest | ModernRequest;

export function supportsElicitation(
  elicitation: ElicitationSupport,
  { mode = 'form' }: ElicitationRequest,
): boolean {
  if (!elicitation) return false;
  // An empty capability means form mode, which was the only mode in earlier protocol versions.
  return elicitation[mode] !== undefined || (mode === 'form' && elicitation.url === undefined);
}

/** Drops the progress token and MCP's reserved keys from `_meta`: they apply only between client and gateway. */
export function toToolCall({ name, arguments: input, _meta }: CallToolRequestParams): ToolCall {
  const forwardedMeta = Object.entries(_meta ?? {}).filter(
    ([key]) => key !== 'progressToken' && !key.startsWith('io.modelcontextprotocol/'),
  );
  return {
    name,
    arguments: input,
    _meta: forwardedMeta.length > 0 ? Object.fromEntries(forwardedMeta) : undefined,
  };
}

/** `meta` is the `_meta` of a 2026-07-28 request that the SDK has validated. */
export function getElicitationSupport(meta: object): ElicitationSupport {
  return (meta as { [CLIENT_CAPABILITIES_META_KEY]?: ClientCapabilities })[CLIENT_CAPABILITIES_META_KEY]
    ?.elicitation;
}

/** Adds the `elicitationId` that only the 2025 era requires in a URL elicitation. */
export function toLegacyElicitation(elicitationRequest: ElicitationRequest): ElicitationRequest {
  return elicitationRequest.mode === 'url'
    ? Object.assign({ elicitationId: randomUUID() }, elicitationRequest)
    : elicitationRequest;
}

/** Parses a client's elicitation response. An invalid `reply` is treated as a cancellation. */
export function parseElicitationResult(reply: unknown): ElicitationResult {
  const parsed = specTypeSchemas.ElicitResult['~standard'].validate(roundNumbers(reply));
  return 'value' in parsed ? restoreNumbers(parsed.value, reply) : { action: 'cancel' };
}
