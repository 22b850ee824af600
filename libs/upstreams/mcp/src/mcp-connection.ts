import {
  type CallRequest,
  createCancelledError,
  type ElicitationRequest,
  type ElicitationResult,
} from '@groundwork/calls';
import { isJsonObject } from '@groundwork/json';
import {
  type ConnectionOptions,
  LEGACY_NOT_FOUND,
  maskSecrets,
  PendingRequest,
  SERVER_STOPPED,
  toUpstreamError,
  type UpstreamCatalog,
  type UpstreamConnection,
  UpstreamError,
  type UpstreamRequest,
  wrapRpcError,
} from '@groundwork/upstreams/core';
import {
  type Client,
  type InputRequiredResult,
  isInputRequiredResult,
  type JSONRPCMessage,
  ProtocolError,
  type RequestOptions,
  type Result,
  SERVER_INFO_META_KEY,
  SseError,
  type StandardSchemaV1,
  type Tool,
} from '@modelcontextprotocol/client';
import { UpstreamCatalogReader } from './catalog-reader';
import { performHandshake, type UpstreamTransport } from './handshake';
import { restoreBody, roundBody } from './sdk-numbers';

const MAX_ELICITATION_ROUNDS = 20;
/** PendingRequest enforces the timeout, so the SDK's timer must never fire. */
const MAX_TIMER_MS = 2 ** 31 - 1;
/** How long a server may keep sending elicitations for an abandoned call. */
const ABANDONED_CALL_WINDOW_MS = 60_000;
/** Results are relayed unchanged. The SDK's schemas would strip unknown fields. */
const PASSTHROUGH_SCHEMA: StandardSchemaV1<Result> = {
  '~standard': { version: 1, vendor: 'groundwork', validate: (value) => ({ value: value as Result }) },
};

/** One MCP session with a server, shared by all callers. */
export class McpConnection implements UpstreamConnection {
  private readonly pendingRequests = new Map<number, PendingRequest>();
  private readonly abandonedAt = new Map<string, number>();
  private readonly isModernEra: boolean;
  private readonly reader: UpstreamCatalogReader;
  private requestCount = 0;
  private closeError: UpstreamError | undefined;
  private isProbing = false;

  /** Throws an UpstreamError. */
  static async open(options: ConnectionOptions): Promise<McpConnection> {
    const { client, link: upstreamTransport } = await performHandshake(options);
    return new McpConnection(client, upstreamTransport, options);
  }

  private constructor(
    private readonly client: Client,
    private readonly upstreamTransport: UpstreamTransport,
    private readonly options: ConnectionOptions,
  ) {
    this.isModernEra = client.getProtocolEra() === 'modern';
    this.reader = new UpstreamCatalogReader(client, options.resultBytes, options.log, options.onLateList);
    client.onclose = () =>
      this.handleDisconnect(
        upstreamTransport.lastError ?? new UpstreamError('connection_lost', 'The connection closed.'),
      );
    client.onerror = (error) => options.log.trace(maskSecrets(error.message.slice(0, 500), options.server));
    const previousOnError = upstreamTransport.transport.onerror;
    upstreamTransport.transport.onerror = (error) => {
      previousOnError?.(error);
      void this.probeConnection(error);
    };
    const previousOnMessage = upstreamTransport.transport.onmessage;
    upstreamTransport.transport.onmessage = (message, extra) =>
      previousOnMessage?.(preserveNotFoundError(message), extra);
    client.setRequestHandler('elicitation/create', async ({ params }) =>
      roundBody(await this.forwardElicitation(restoreBody(params))),
    );
    client.setNotificationHandler('notifications/resources/updated', ({ params }) =>
      options.onResourceUpdated(params.uri),
    );
    // The SDK's routing drops a progress notification that arrives together with the result.
    client.setNotificationHandler('notifications/progress', ({ params }) => {
      const { progress, total, message } = restoreBody(params);
      this.pendingRequests.get(Number(params.progressToken))?.reportProgress({ progress, total, message });
    });
    for (const list of ['tools', 'prompts', 'resources'] as const)
      client.setNotificationHandler(`notifications/${list}/list_changed`, options.onCatalogChanged);
    if (this.isModernEra) void this.listenForChanges();
  }

  async readCatalog(): Promise<UpstreamCatalog> {
    try {
      const catalog = await this.reader.read();
      if (this.closeError) throw this.closeError;
      return catalog;
    } catch (error) {
      throw this.closeError ?? toUpstreamError(error);
    }
  }

  async sendRequest(
    { method, params }: UpstreamRequest,
    request: CallRequest,
    timeoutSeconds: number,
    tool?: Tool,
  ): Promise<Result> {
    const progressToken = ++this.requestCount;
    const pendingRequest = new PendingRequest(request, timeoutSeconds);
    const paramsWithToken = request.onProgress
      ? { ...params, _meta: { ...params._meta, progressToken } }
      : params;
    const options = {
      signal: pendingRequest.signal,
      timeout: MAX_TIMER_MS,
      allowInputRequired: true,
    };
    this.pendingRequests.set(progressToken, pendingRequest);
    try {
      return this.isModernEra
        ? await this.requestWithElicitation(
            { method, params: paramsWithToken },
            options,
            pendingRequest,
            tool,
          )
        : restoreBody(
            await this.client.request(
              { method, params: roundBody(paramsWithToken) },
              PASSTHROUGH_SCHEMA,
              options,
            ),
          );
    } catch (error) {
      throw this.classifyError(error, pendingRequest);
    } finally {
      pendingRequest.dispose();
      this.pendingRequests.delete(progressToken);
    }
  }

  async subscribe(uri: string): Promise<() => Promise<unknown>> {
    if (!this.client.getServerCapabilities()?.resources?.subscribe) return () => Promise.resolve();
    if (this.isModernEra) {
      const subscription = await this.client.listen({ resourceSubscriptions: [uri] });
      return () => subscription.close();
    }
    await this.client.subscribeResource({ uri });
    return () => this.client.unsubscribeResource({ uri });
  }

  async close(upstreamError = new UpstreamError('unknown', SERVER_STOPPED)): Promise<void> {
    this.closeError ??= upstreamError;
    await this.upstreamTransport.transport.close();
  }

  /** The SDK can subscribe while connecting, but would then hang on a server that never acknowledges the subscription. */
  private async listenForChanges(): Promise<void> {
    const { tools, prompts, resources } = this.client.getServerCapabilities() ?? {};
    const filter = {
      toolsListChanged: tools?.listChanged,
      promptsListChanged: prompts?.listChanged,
      resourcesListChanged: resources?.listChanged,
    };
    if (!Object.values(filter).includes(true)) return;
    const subscription = await this.client.listen(filter).catch(() => undefined);
    if (!subscription) return this.options.log.debug('The server sends no change notifications');
    // The lists may have changed since they were requested.
    this.options.onCatalogChanged();
    await subscription.closed;
    await this.probeConnection(undefined);
  }

  /** In 2026-07-28 a server returns its elicitations in a result, and the request is resent with the responses. */
  private async requestWithElicitation(
    { method, params }: UpstreamRequest,
    options: RequestOptions,
    pendingRequest: PendingRequest,
    tool?: Tool,
  ): Promise<Result> {
    let retryParams = {};
    for (let round = 0; round < MAX_ELICITATION_ROUNDS; round++) {
      // Only callTool copies arguments into the HTTP headers that a tool's schema declares.
      const result: Result = restoreBody(
        tool
          ? await this.client.callTool(roundBody({ ...params, ...retryParams, name: tool.name }), {
              ...options,
              toolDefinition: { name: tool.name, inputSchema: tool.inputSchema },
            })
          : await this.client.request(
              { method, params: roundBody({ ...params, ...retryParams }) },
              PASSTHROUGH_SCHEMA,
              options,
            ),
      );
      if (!isInputRequiredResult(result)) return omitServerInfo(result);
      retryParams = await collectInputResponses(result, pendingRequest);
    }
    throw new UpstreamError(
      'unknown',
      `The server still required elicitation after ${MAX_ELICITATION_ROUNDS} rounds.`,
    );
  }

  /** Before 2026-07-28 an elicitation does not identify its call, so it is forwarded only if exactly one call can own it. */
  private forwardElicitation(elicitation: ElicitationRequest): Promise<ElicitationResult> {
    const [soleRequest, ...otherRequests] = this.pendingRequests.values();
    const isAmbiguous = [...this.abandonedAt].some(
      ([caller, time]) =>
        caller !== soleRequest?.request.origin.caller.id && Date.now() - time < ABANDONED_CALL_WINDOW_MS,
    );
    if (soleRequest && otherRequests.length === 0 && !isAmbiguous) return soleRequest.elicit(elicitation);
    this.options.log.warn('Declined a question from the server that cannot be tied to one call');
    return Promise.resolve({ action: 'decline' });
  }

  private classifyError(error: unknown, { signal, request }: PendingRequest): Error {
    if (signal.aborted) {
      this.abandonedAt.set(request.origin.caller.id, Date.now());
      return signal.reason instanceof UpstreamError ? signal.reason : createCancelledError();
    }
    if (error instanceof ProtocolError) {
      if (error.data instanceof UpstreamError) return error.data;
      return wrapRpcError(this.options.server.name, error.data instanceof ProtocolError ? error.data : error);
    }
    const upstreamError = toUpstreamError(error);
    // Another request may have closed the connection, so `closeError` does not show whether this one was sent.
    return this.closeError?.withRequest({ unsent: upstreamError.retryInfo.unsent ?? false }) ?? upstreamError;
  }

  /** HTTP has no disconnect event, so the server is pinged after any transport error. */
  private async probeConnection(transportError: unknown): Promise<void> {
    if (transportError instanceof SseError)
      return this.handleDisconnect(new UpstreamError('connection_lost', "The server's event stream ended."));
    if (this.isProbing || this.closeError) return;
    this.isProbing = true;
    try {
      await (this.isModernEra ? this.client.discover() : this.client.ping());
      if (transportError === undefined)
        this.handleDisconnect(
          new UpstreamError('connection_lost', "The server's stream of change notifications ended."),
        );
    } catch (error) {
      const upstreamError = toUpstreamError(error);
      if (!(error instanceof ProtocolError) && upstreamError.kind !== 'rate_limit')
        this.handleDisconnect(upstreamError);
    } finally {
      this.isProbing = false;
    }
  }

  private handleDisconnect(upstreamError: UpstreamError): void {
    if (this.closeError) return;
    this.closeError = upstreamError;
    this.options.onDisconnect(upstreamError);
    void this.close();
  }
}

/** The SDK would give this error another code, and drop all of its data but the URI. */
function preserveNotFoundError(message: JSONRPCMessage): JSONRPCMessage {
  const error = 'error' in message && isJsonObject(message.error) ? message.error : undefined;
  if (error?.code !== LEGACY_NOT_FOUND) return message;
  return { ...message, error: { ...error, data: new ProtocolError(error.code, error.message, error.data) } };
}

async function collectInputResponses(
  { inputRequests = {}, requestState }: InputRequiredResult,
  pendingRequest: PendingRequest,
): Promise<object> {
  const inputResponses: Record<string, ElicitationResult> = {};
  for (const [key, inputRequest] of Object.entries(inputRequests)) {
    if (inputRequest.method !== 'elicitation/create')
      throw new UpstreamError(
        'unknown',
        `The server requested ${inputRequest.method}, which the gateway does not support.`,
      );
    inputResponses[key] = await pendingRequest.elicit(inputRequest.params);
  }
  return { inputResponses, requestState };
}

function omitServerInfo({ _meta, ...result }: Result): Result {
  const metaEntries = Object.entries(_meta ?? {}).filter(([key]) => key !== SERVER_INFO_META_KEY);
  return metaEntries.length > 0 ? { ...result, _meta: Object.fromEntries(metaEntries) } : result;
}
