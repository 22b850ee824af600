import { setMaxListeners } from 'node:events';
import type { BearerProvider } from '@groundwork/auth';
import { getRootMessage } from '@groundwork/errors';
import { fetchWithProxy } from '@groundwork/network';
import {
  createCredentialError,
  createOversizedError,
  type HttpTransportConfig,
  toUpstreamError,
  UpstreamError,
} from '@groundwork/upstreams/core';
import {
  type AuthProvider,
  type JSONRPCMessage,
  type RequestId,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
  type TransportSendOptions,
} from '@modelcontextprotocol/client';
import { isEventStream, keepExactNumbers, wrapExactMessages } from './exact-http';

/** The SDK's transport for a URL, with failures that carry their cause. */
export class HttpTransport {
  readonly transport: Transport;
  /** The error of the latest request. The SDK's handshake does not always propagate it. */
  lastError: UpstreamError | undefined;

  /** `bearer` has the token from `groundwork login <server>`. */
  constructor(
    { type, url, headers }: HttpTransportConfig,
    private readonly maxMessageBytes: number,
    private readonly bearer?: BearerProvider,
  ) {
    const authProvider = bearer && this.createAuthProvider(bearer);
    const options = { requestInit: { headers }, fetch: this.fetch.bind(this), authProvider };
    this.transport = keepExactNumbers(
      type === 'http'
        ? new StreamableTransport(new URL(url), options)
        : // eslint-disable-next-line @typescript-eslint/no-deprecated -- Users still run such servers.
          new SSEClientTransport(new URL(url), options),
    );
  }

  private createAuthProvider(bearer: BearerProvider): AuthProvider {
    const throwUnavailable = (error: unknown): never => {
      throw (this.lastError = new UpstreamError(
        'unavailable',
        `The server's stored sign-in cannot be used. ${getRootMessage(error)}`,
        {
          unsent: true,
        },
      ));
    };
    return {
      token: () => bearer.token().catch(throwUnavailable),
      onUnauthorized: async () => {
        await bearer.onUnauthorized().catch(throwUnavailable);
        if (bearer.sent === undefined) throw (this.lastError = createCredentialError(401));
      },
    };
  }

  private async fetch(url: string | URL, init?: RequestInit): Promise<Response> {
    // The SDK gives all requests one signal, and fetch stops listening to it only when a request is collected.
    if (init?.signal) setMaxListeners(Infinity, init.signal);
    try {
      const response = await fetchWithProxy(url, init);
      this.lastError = getResponseError(response, init);
      // After a 401 the SDK requests a new token and retries once.
      if (!this.lastError || (this.bearer && response.status === 401))
        return await this.prepareResponse(response);
      await response.body?.cancel();
    } catch (error) {
      if (init?.signal?.aborted) throw error;
      this.lastError = toUpstreamError(error);
    }
    throw this.lastError;
  }

  /** Enforces `maxMessageBytes`, since the SDK reads a body or an event of any length. */
  private async prepareResponse(response: Response): Promise<Response> {
    const { body, headers } = response;
    const isStream = isEventStream(response);
    let bytes = 0;
    const countChunk = (chunk: Uint8Array): void => {
      bytes = (isStream && containsEventBoundary(chunk) ? 0 : bytes) + chunk.length;
      if (bytes <= this.maxMessageBytes) return;
      this.lastError = createOversizedError('a message', this.maxMessageBytes);
      // The stream must fail with `lastError` before the transport aborts it.
      queueMicrotask(() => void this.transport.close());
      throw this.lastError;
    };
    if (isStream) return wrapExactMessages(response, countChunk);

    const hasAcceptableLength =
      Number(headers.get('content-length') ?? Infinity) <= this.maxMessageBytes &&
      !headers.has('content-encoding');
    if (!body || hasAcceptableLength) return wrapExactMessages(await this.maskToken(response));
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        countChunk(chunk);
        controller.enqueue(chunk);
      },
    });
    return wrapExactMessages(await this.maskToken(new Response(body.pipeThrough(counter), response)));
  }

  /** The SDK quotes the body of a failure in its error, and a server may have quoted the request there. */
  private async maskToken(response: Response): Promise<Response> {
    const token = this.bearer?.sent;
    if (token === undefined || response.status < 400) return response;
    const { status, headers } = response;
    return new Response((await response.text()).replaceAll(token, '***'), { status, headers });
  }
}

function containsEventBoundary({ buffer, byteOffset, length }: Uint8Array): boolean {
  const chunk = Buffer.from(buffer, byteOffset, length);
  return chunk.includes('\n\n') || chunk.includes('\n\r\n');
}

function getResponseError(
  { status, headers }: Response,
  request: RequestInit | undefined,
): UpstreamError | undefined {
  if (status < 400) return undefined;
  const retryAfterMs = parseRetryAfterMs(headers.get('retry-after'));
  if (status === 401 || status === 403) return createCredentialError(status);
  if (status === 413)
    return new UpstreamError('request_too_large', 'The request is too large for the server (HTTP 413).');
  if (status === 429)
    return new UpstreamError('rate_limit', 'The server is limiting requests (HTTP 429).', { retryAfterMs });
  if (status >= 502 && status <= 504)
    return new UpstreamError('unavailable', `The server is unavailable (HTTP ${status}).`, { retryAfterMs });
  const inSession = request?.method === 'POST' && new Headers(request.headers).has('mcp-session-id');
  return status === 404 && inSession
    ? new UpstreamError('connection_lost', 'The server no longer knows the session id (HTTP 404).', {
        fatal: true,
      })
    : undefined;
}

/** Retry-After holds seconds or a date. */
function parseRetryAfterMs(header: string | null): number | undefined {
  const delay = /^\d+(\.\d+)?$/.test(header ?? '')
    ? Number(header) * 1000
    : Date.parse(header ?? '') - Date.now();
  return Number.isNaN(delay) ? undefined : Math.max(delay, 0);
}

/** When a reply's stream ends early, the SDK leaves the request waiting for its timeout. This fails it immediately. */
class StreamableTransport extends StreamableHTTPClientTransport {
  override send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (!('method' in message && 'id' in message) || options?.onRequestStreamEnd)
      return super.send(message, options);
    return super.send(message, { ...options, onRequestStreamEnd: () => this.failPendingRequest(message.id) });
  }

  /** The client ignores this error for a request that already has a response. */
  private failPendingRequest(id: RequestId): void {
    const upstreamError = new UpstreamError(
      'connection_lost',
      'The connection dropped before the answer came.',
    );
    this.onmessage?.({
      jsonrpc: '2.0',
      id,
      error: { code: -32000, message: upstreamError.message, data: upstreamError },
    });
  }
}
