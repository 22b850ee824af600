import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { ConcurrencyLimiter, isSubjectToAccessRules, RateLimiter } from '@groundwork/access';
import { Caller, createRequestContext } from '@groundwork/calls';
import type { Catalog } from '@groundwork/catalog';
import type { Settings } from '@groundwork/config';
import type { Logger } from '@groundwork/telemetry';
import { createMcpHandler, type McpHttpHandler } from '@modelcontextprotocol/server';
import * as z from 'zod';
import type { Subscriber } from '../change-feed';
import { Dispatcher } from '../dispatcher';
import { createMcpServer } from '../mcp-server';
import { OutputBudget } from '../output/output-budget';
import { Subscriptions } from '../subscriptions';
import type { Authentication } from './authenticator';
import { readJsonBody } from './json-body';
import { Reply } from './reply';
import { serveWithSdk } from './sdk-route';
import { issueSessionId, readSessionId } from './session-ids';
import { SessionRelay } from './session-relay';
import { type Sender, ToolCallRoute } from './tool-call-route';
import { sendToolList } from './tool-list-route';
import { getHeader, readToolCall, readToolList } from './tool-messages';

const MAX_TIMER_MS = 2 ** 31 - 1;

const SenderInfo = z.object({ caller: Caller, session: z.string().optional() });

interface UncheckedMessage {
  readonly id?: unknown;
  readonly method?: unknown;
  readonly params?: {
    readonly requestId?: unknown;
    readonly name?: unknown;
    readonly requestState?: unknown;
  } | null;
  readonly result?: unknown;
}

/** Serves MCP over Streamable HTTP to authenticated callers. */
export class McpEndpoint {
  readonly dispatcher: Dispatcher;
  private readonly subscriptions: Subscriptions;
  private readonly toolCalls: ToolCallRoute;
  private readonly rateLimiter: RateLimiter;
  /** Limits concurrent request bodies, which are buffered before they can be counted as calls. */
  private readonly uploadLimiter: ConcurrencyLimiter;
  private readonly outputBudget: OutputBudget;
  private readonly relay: SessionRelay;
  /** `subscriptions/listen` has a separate handler, so that its streams can be ended while other requests finish. */
  private readonly requestHandler: McpHttpHandler;
  private readonly listenHandler: McpHttpHandler;

  constructor(
    private readonly catalog: Catalog,
    private readonly settings: Settings,
    log: Logger,
  ) {
    const dispatcher = (this.dispatcher = new Dispatcher(settings.access));
    const createHandler = (): McpHttpHandler =>
      createMcpHandler(
        ({ authInfo, era }) => {
          const sender = SenderInfo.parse(authInfo?.extra);
          const getSubscriber = (): Subscriber | undefined => {
            const session = this.getVerifiedSessionId({ session: undefined, ...sender });
            return session === undefined ? undefined : this.relay.createSubscriber(sender.caller, session);
          };
          return createMcpServer({ catalog, dispatcher, getCaller: () => sender.caller, getSubscriber }, era);
        },
        {
          onerror: (error) => log.debug({ reason: error.message }, 'An MCP request was rejected'),
          // The SDK's limit is shared by all callers, so one caller could exhaust it.
          maxSubscriptions: Infinity,
        },
      );
    this.toolCalls = new ToolCallRoute(catalog, dispatcher);
    this.rateLimiter = new RateLimiter(settings.access.callsPerSecond);
    this.uploadLimiter = new ConcurrencyLimiter(
      settings.access.callsAtOnce,
      'requests at once (access.callsAtOnce)',
    );
    this.outputBudget = new OutputBudget(settings.limits.unreadBytes, log);
    this.subscriptions = new Subscriptions(catalog, settings.limits);
    this.relay = new SessionRelay(this.subscriptions, dispatcher, this.toolCalls, settings, log);
    this.requestHandler = createHandler();
    this.listenHandler = createHandler();
    catalog.on('listChanged', (list) => this.listenHandler.notify[`${list}Changed`]());
    catalog.on('resourceUpdated', (uri) => this.listenHandler.notify.resourceUpdated(uri));
  }

  async serve(
    request: IncomingMessage,
    response: ServerResponse,
    { caller, expiresAt }: Authentication,
  ): Promise<void> {
    const sender = { caller, session: getHeader(request.headers, 'mcp-session-id') };
    const reply = new Reply(response, this.outputBudget);
    if (request.method !== 'POST') {
      keepOpenUntil(expiresAt, response, () => reply.output.end());
      return this.serveSession(request, reply, sender);
    }

    const body = await this.readBody(request, caller);
    const { id, method, params, result } = (body ?? {}) as UncheckedMessage;
    const toolCall = method === 'tools/call' && readToolCall(request.headers, body);
    if (isSubjectToAccessRules(caller))
      for (const message of [body].flat()) this.enforceCallLimits(message, caller);
    if (toolCall) return this.toolCalls.serve(toolCall, sender, reply);
    const toolList = method === 'tools/list' && readToolList(request.headers, body);
    if (toolList) {
      await this.catalog.startUp();
      if (sendToolList(toolList, this.catalog.listTools(caller), reply)) return;
    }
    if (method === 'subscriptions/listen') {
      keepOpenUntil(expiresAt, response, () => response.destroy());
      return this.listen(request, reply, sender, body);
    }

    // The SDK handler is stateless, so session handling happens here, before the SDK responds.
    if (method === 'initialize') response.setHeader('mcp-session-id', issueSessionId(caller, body));
    // Request ids are not unique across clients, so a client without a session can cancel only by disconnecting.
    const session = this.getVerifiedSessionId(sender);
    if (session && method === 'notifications/cancelled')
      await this.relay.dispatchEvent({ kind: 'cancel', caller, session, id: params?.requestId });
    if (session && method === undefined)
      await this.relay.dispatchEvent({ kind: 'answer', caller, session, id, result });
    return serveWithSdk(this.requestHandler, request, reply, sender, body);
  }

  /** Ends the notification streams, which never end by themselves. */
  async endStreams(): Promise<void> {
    this.relay.notificationStreams.close();
    await this.listenHandler.close();
  }

  /** Waits for the calls that other replicas have forwarded to this one. */
  close(): Promise<void> {
    return this.relay.close();
  }

  private readBody(request: IncomingMessage, caller: Caller): Promise<unknown> {
    if (!isSubjectToAccessRules(caller)) return readJsonBody(request, this.settings.limits);
    const release = this.uploadLimiter.take(caller.id);
    return readJsonBody(request, this.settings.limits).finally(release);
  }

  /** Notifications and responses are not counted, so that a caller at the limit can still cancel a call. */
  private enforceCallLimits(message: unknown, caller: Caller): void {
    const { id, method, params } = (message ?? {}) as UncheckedMessage;
    if (id === undefined || method === undefined) return;
    const startsCall = method === 'tools/call' && params?.requestState === undefined;
    const rejection =
      this.rateLimiter.take(caller.id) ?? (startsCall && this.dispatcher.calls.checkLimit(caller.id));
    if (!rejection) return;
    if (method === 'tools/call')
      this.catalog.recordRejection(params?.name, createRequestContext(caller, 'mcp'), rejection);
    throw rejection;
  }

  private async serveSession(request: IncomingMessage, reply: Reply, sender: Sender): Promise<void> {
    const session = this.getVerifiedSessionId(sender);
    if (request.method === 'GET' && request.headers.accept?.includes('text/event-stream')) {
      this.relay.notificationStreams.open(sender.caller, session ?? randomUUID(), reply);
    } else if (request.method === 'DELETE' && session !== undefined) {
      await this.relay.dispatchEvent({ kind: 'end', caller: sender.caller, session });
      reply.output.end();
    } else await serveWithSdk(this.requestHandler, request, reply, sender, undefined);
  }

  private async listen(request: IncomingMessage, reply: Reply, sender: Sender, body: unknown): Promise<void> {
    const release = await this.subscriptions.listen(body, sender.caller);
    await serveWithSdk(this.listenHandler, request, reply, sender, body).finally(release);
  }

  private getVerifiedSessionId({ caller, session }: Sender): string | undefined {
    return readSessionId(caller, session) && session;
  }
}

/**
 * Calls `end` when the token expires at `expiresAt`; the client then opens a new stream. Only notification streams use
 * this, so in-flight calls can finish.
 */
function keepOpenUntil(expiresAt: number | undefined, response: ServerResponse, end: () => void): void {
  // Shutdown ends this stream, and the client must not reuse the connection for its next request.
  response.setHeader('connection', 'close');
  if (expiresAt === undefined) return;
  const timer = setTimeout(end, Math.min(expiresAt - Date.now(), MAX_TIMER_MS)).unref();
  response.once('close', () => clearTimeout(timer));
}
