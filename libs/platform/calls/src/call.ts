import { ErrorPayload } from '@groundwork/contracts';
import type { ElicitRequestParams, ElicitResult } from '@modelcontextprotocol/server';
import * as z from 'zod';

export const Caller = z.object({
  id: z.string(),
  /** The user who started the process, as on stdio and in the CLI. Only they may name paths on this machine. */
  local: z.boolean(),
  /** A display name for the audit log. It is not unique, so no decision may depend on it. */
  name: z.string().optional(),
  /** The identity provider's claims about an authenticated caller. */
  signedIn: z
    .object({
      roles: z.array(z.string()),
      groups: z.array(z.string()),
      scopes: z.array(z.string()),
      /** Set on a groups overage: Entra omits a long list of groups from the token. */
      groupsLeftOut: z.boolean(),
    })
    .optional(),
  /** The authentication error of an unauthenticated caller. Each of their calls fails with it. */
  refusal: ErrorPayload.optional(),
});
export type Caller = z.infer<typeof Caller>;

export const LOCAL_USER: Caller = { id: 'local', local: true };

export const Progress = z.object({
  progress: z.number(),
  total: z.number().optional(),
  message: z.string().optional(),
});
export type Progress = z.infer<typeof Progress>;

/** The caller, channel and trace of a request. Nested calls inherit it. */
export const RequestContext = z.object({
  caller: Caller,
  platform: z.enum(['mcp', 'cli']),
  traceId: z.string(),
  /** The span that the call is part of, when it is traced. */
  spanId: z.string().optional(),
});
export type RequestContext = z.infer<typeof RequestContext>;

export type ElicitationRequest = ElicitRequestParams;
export type ElicitationResult = ElicitResult;

/** Sends an elicitation to the user. Returns undefined if their client does not support it, which differs from a decline. */
export type Elicit = (elicitation: ElicitationRequest) => Promise<ElicitationResult | undefined>;

export interface CallRequest {
  readonly origin: RequestContext;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
  readonly elicit?: Elicit;
}

/** A call in progress. Its signal aborts, with the coded error as the reason, on a cancellation or a timeout. */
export interface Call extends CallRequest {
  readonly signal: AbortSignal;
  readonly timeoutMs: number;
}

const TRACEPARENT = /^[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-[\da-f]{2}/;

/** A client's W3C `traceparent` makes the call part of the client's own trace. */
export function createRequestContext(
  caller: Caller,
  platform: RequestContext['platform'],
  traceparent?: unknown,
): RequestContext {
  const [, traceId, spanId] = TRACEPARENT.exec(typeof traceparent === 'string' ? traceparent : '') ?? [];
  return traceId ? { caller, platform, traceId, spanId } : { caller, platform, traceId: createTraceId() };
}

export function formatTraceparent({ traceId, spanId }: RequestContext): string {
  return spanId ? `00-${traceId}-${spanId}-01` : `00-${traceId}-${traceId.slice(16)}-00`;
}

export function createSpanId(): string {
  return createTraceId().slice(16);
}

function createTraceId(): string {
  return crypto.randomUUID().replaceAll('-', '');
}
