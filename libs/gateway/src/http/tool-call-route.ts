import { randomUUID } from 'node:crypto';
import type { Caller, ElicitationRequest, ElicitationResult } from '@groundwork/calls';
import type { Catalog } from '@groundwork/catalog';
import { GroundworkError } from '@groundwork/contracts';
import {
  type CallToolResult,
  type InputRequiredResult,
  isInputRequiredResult,
  type Result,
  Server,
} from '@modelcontextprotocol/server';
import {
  type ClientRequest,
  ELICITATION_TIMEOUT_MS,
  getElicitationSupport,
  parseElicitationResult,
  toLegacyElicitation,
  toToolCall,
} from '../client-request';
import type { Dispatcher } from '../dispatcher';
import { projectResult } from '../exact-numbers';
import { RESULT_META, SERVER_INFO } from '../mcp-server';
import { toRpcError } from '../protocol-errors';
import type { Reply } from './reply';
import { readSessionId } from './session-ids';
import type { ToolCallMessage } from './tool-messages';

export interface Sender {
  readonly caller: Caller;
  readonly session: string | undefined;
}

interface RunningCall extends Sender {
  readonly id: ToolCallMessage['id'];
  readonly controller: AbortController;
  /** Resolvers of the pending elicitations, keyed by the id of the `elicitation/create` request. */
  elicitations?: Map<unknown, (response: ElicitationResult) => void>;
}

/**
 * The fast path for `tools/call`. The SDK's handler builds a server and web streams for each request, which costs
 * several times as much as the call. It also supports neither cancellation nor elicitation for a 2025-era client.
 */
export class ToolCallRoute {
  private readonly runningCalls = new Set<RunningCall>();
  /** This server is never connected, so it projects results to the 2025 era. */
  private readonly legacyCodec = new Server(SERVER_INFO);

  constructor(
    private readonly catalog: Catalog,
    private readonly dispatcher: Dispatcher,
  ) {}

  async serve(message: ToolCallMessage, { caller, session }: Sender, reply: Reply): Promise<void> {
    const { id, params } = message;
    const call: RunningCall = { caller, session, id, controller: new AbortController() };
    this.runningCalls.add(call);
    reply.response.on('close', () => this.runningCalls.has(call) && abortCall(call));
    let response: object;
    try {
      const result = await this.dispatcher.run(
        `tool ${params.name}`,
        this.toClientRequest(message, call, reply),
        (request) => this.catalog.callTool(toToolCall(params), request),
      );
      response = { id, result: this.toEraResult(message, result) };
    } catch (error) {
      if (!(error instanceof GroundworkError)) throw error;
      response = { id, error: toRpcError(error, message.era) };
    } finally {
      this.runningCalls.delete(call);
      cancelElicitations(call);
    }
    if (call.controller.signal.aborted) reply.end();
    else reply.finish(response);
  }

  cancel({ caller, session }: Sender, id: unknown): void {
    const idText = JSON.stringify(id);
    for (const call of this.runningCalls)
      if (call.session === session && call.caller.id === caller.id && JSON.stringify(call.id) === idText)
        abortCall(call);
  }

  resolveElicitation({ caller, session }: Sender, id: unknown, result: unknown): void {
    for (const call of this.runningCalls) {
      if (call.session !== session || call.caller.id !== caller.id) continue;
      call.elicitations?.get(id)?.(parseElicitationResult(result));
    }
  }

  private toClientRequest(
    { era, params, traceparent }: ToolCallMessage,
    call: RunningCall,
    reply: Reply,
  ): ClientRequest {
    const { caller, session } = call;
    const { signal } = call.controller;
    const { _meta = {}, requestState, inputResponses } = params;
    const { progressToken } = _meta;
    const onProgress: ClientRequest['onProgress'] =
      progressToken === undefined
        ? undefined
        : (progress) =>
            reply.send({ method: 'notifications/progress', params: { ...progress, progressToken } });
    return era === 'modern'
      ? {
          era,
          caller,
          signal,
          onProgress,
          traceparent,
          getElicitationSupport: () => getElicitationSupport(_meta),
          requestState,
          inputResponses,
        }
      : {
          era,
          caller,
          signal,
          onProgress,
          traceparent,
          getElicitationSupport: () => readSessionId(caller, session)?.elicitation,
          send: (elicitationRequest) => sendElicitation(elicitationRequest, call, reply),
        };
  }

  private toEraResult(
    { era, params }: ToolCallMessage,
    result: CallToolResult | InputRequiredResult,
  ): Result {
    if (isInputRequiredResult(result)) return { ...result, _meta: RESULT_META };
    if (era === 'modern')
      return Object.assign(result, {
        resultType: 'complete',
        _meta: result._meta ? { ...result._meta, ...RESULT_META } : RESULT_META,
      });
    return projectResult(this.legacyCodec, result, this.catalog.getOutputSchema(params.name));
  }
}

function sendElicitation(
  elicitationRequest: ElicitationRequest,
  call: RunningCall,
  reply: Reply,
): Promise<ElicitationResult> {
  const id = randomUUID();
  const elicitations = (call.elicitations ??= new Map());
  return new Promise((resolve) => {
    const settle = (response: ElicitationResult): void => {
      clearTimeout(timer);
      elicitations.delete(id);
      resolve(response);
    };
    const timer = setTimeout(() => settle({ action: 'cancel' }), ELICITATION_TIMEOUT_MS);
    elicitations.set(id, settle);
    reply.send({ id, method: 'elicitation/create', params: toLegacyElicitation(elicitationRequest) });
  });
}

function abortCall(call: RunningCall): void {
  call.controller.abort();
  cancelElicitations(call);
}

function cancelElicitations({ elicitations }: RunningCall): void {
  elicitations?.forEach((settle) => settle({ action: 'cancel' }));
}
