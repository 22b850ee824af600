import { type ErrorCode, GroundworkError } from '@groundwork/contracts';
import { getCauseChain, getRootMessage } from '@groundwork/errors';
import * as z from 'zod';
import { maskSecrets, type ServerDefinition } from './server-definition';

interface ErrorKindInfo {
  readonly code: ErrorCode;
  readonly transient: boolean;
  readonly suggestion: string;
}

const ERROR_KINDS = {
  not_started: {
    code: 'UPSTREAM_FAILED',
    transient: false,
    suggestion: 'Check its command and directory, and install it if it is missing.',
  },
  connection_refused: {
    code: 'UPSTREAM_FAILED',
    transient: true,
    suggestion: 'Check that it is running at its URL.',
  },
  connection_lost: {
    code: 'UPSTREAM_FAILED',
    transient: true,
    suggestion: 'Groundwork reconnects by itself. If this persists, try the server on its own.',
  },
  unavailable: { code: 'UPSTREAM_FAILED', transient: true, suggestion: 'Try again shortly.' },
  dns: {
    code: 'UPSTREAM_FAILED',
    transient: true,
    suggestion: 'Check the host in its URL, and the network.',
  },
  timeout: {
    code: 'TIMEOUT',
    transient: true,
    suggestion: 'Try again, or raise its timeoutSeconds under "upstreams" in config.yaml.',
  },
  rate_limit: { code: 'RATE_LIMITED', transient: true, suggestion: 'Wait, then try again.' },
  too_large: {
    code: 'TOO_LARGE',
    transient: false,
    suggestion: 'Ask for less at a time, or raise limits.resultBytes in config.yaml.',
  },
  request_too_large: { code: 'TOO_LARGE', transient: false, suggestion: 'Send less at a time.' },
  auth: {
    code: 'AUTH_FAILED',
    transient: false,
    suggestion: 'Check the credential in its entry, or sign in to it with "groundwork login <server>".',
  },
  unknown: {
    code: 'UPSTREAM_FAILED',
    transient: false,
    suggestion: 'Check its command or URL, and try the server on its own.',
  },
} as const satisfies Record<string, ErrorKindInfo>;

type UpstreamErrorKind = keyof typeof ERROR_KINDS;

interface RetryInfo {
  /** The request provably never left this process. */
  readonly unsent?: boolean;
  /** The connection can no longer be used. */
  readonly fatal?: boolean;
  readonly retryAfterMs?: number;
}

/** A failure to reach an upstream server or to get its response. */
export class UpstreamError extends Error {
  constructor(
    readonly kind: UpstreamErrorKind,
    message: string,
    readonly retryInfo: RetryInfo = {},
  ) {
    super(message);
  }

  get transient(): boolean {
    return ERROR_KINDS[this.kind].transient;
  }

  /** Whether the server rejected the request before running the tool. */
  get isRejection(): boolean {
    return this.kind === 'auth' || this.kind === 'request_too_large';
  }

  /** Returns a copy of this error with `retryInfo.unsent` set to `unsent`. */
  withRequest({ unsent }: { unsent: boolean }): UpstreamError {
    return new UpstreamError(this.kind, this.message, { ...this.retryInfo, unsent });
  }

  toError(server: ServerDefinition, { mayHaveWritten = false } = {}): GroundworkError {
    const { code } = ERROR_KINDS[this.kind];
    const suggestion = ERROR_KINDS[this.kind].suggestion.replace('<server>', () => server.name);
    const { retryAfterMs } = this.retryInfo;
    return new GroundworkError({
      code,
      message: `${server.name}: ${maskSecrets(this.message, server).slice(0, 2000)}`,
      suggestion: mayHaveWritten
        ? `The tool may have run, so check before you call it again. ${suggestion}`
        : suggestion,
      details: {
        server: server.name,
        cause: this.kind,
        ...(retryAfterMs !== undefined && { retryAfterSeconds: Math.ceil(retryAfterMs / 1000) }),
      },
    });
  }
}

export function createCredentialError(status: number): UpstreamError {
  return new UpstreamError('auth', `The server rejected the credential (HTTP ${status}).`);
}

export function createOversizedError(description: string, bytes: number): UpstreamError {
  return new UpstreamError(
    'too_large',
    `The server sent ${description} of over ${bytes.toLocaleString('en')} bytes.`,
  );
}

const SYSTEM_ERRORS: Readonly<Record<string, [UpstreamErrorKind, RetryInfo?]>> = {
  ECONNREFUSED: ['connection_refused', { unsent: true, fatal: true }],
  ENOTFOUND: ['dns', { unsent: true }],
  EAI_AGAIN: ['dns', { unsent: true }],
  UND_ERR_CONNECT_TIMEOUT: ['timeout', { unsent: true }],
  ETIMEDOUT: ['timeout'],
  REQUEST_TIMEOUT: ['timeout'],
  ECONNRESET: ['connection_lost'],
  EPIPE: ['connection_lost'],
  UND_ERR_SOCKET: ['connection_lost'],
  CONNECTION_CLOSED: ['connection_lost'],
  CLIENT_HTTP_AUTHENTICATION: ['auth'],
  EHOSTUNREACH: ['unavailable'],
  ENETUNREACH: ['unavailable'],
};

/** Classifies `error` by the codes in its cause chain, never by its message. */
export function toUpstreamError(error: unknown): UpstreamError {
  for (const cause of getCauseChain(error)) {
    if (cause instanceof UpstreamError) return cause;
    const systemError = 'code' in cause ? SYSTEM_ERRORS[String(cause.code)] : undefined;
    if (systemError) return new UpstreamError(systemError[0], cause.message, systemError[1]);
  }
  return new UpstreamError('unknown', getRootMessage(error));
}

/** "Resource not found" in the 2025 era. 2026-07-28 uses -32602 instead. */
export const LEGACY_NOT_FOUND = -32002;

const RpcError = z.object({ code: z.number(), message: z.string(), data: z.unknown().optional() });
type RpcError = z.infer<typeof RpcError>;

/** Wraps a server's JSON-RPC error, which the gateway relays unchanged. */
export function wrapRpcError(server: string, { code, message, data }: RpcError): GroundworkError {
  return new GroundworkError({
    code: 'UPSTREAM_FAILED',
    message: `${server}: ${message}`,
    suggestion: 'The server returned this error. Check the arguments against its schema.',
    details: { server, rpcError: { code, message, data } },
  });
}

export function getRpcError({ details }: { details?: unknown }): RpcError | undefined {
  return z.object({ rpcError: RpcError }).safeParse(details).data?.rpcError;
}

export const SERVER_STOPPED = 'The server was stopped, or its settings changed.';
