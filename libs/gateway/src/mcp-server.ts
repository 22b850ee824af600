import { setTimeout as sleep } from 'node:timers/promises';
import { type Caller, type CallRequest, createRequestContext } from '@groundwork/calls';
import type { Catalog } from '@groundwork/catalog';
import { VERSION } from '@groundwork/contracts';
import { restoreBody, roundBody } from '@groundwork/upstreams/mcp';
import {
  isInputRequiredResult,
  type Server,
  SERVER_INFO_META_KEY,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { Subscriber } from './change-feed';
import {
  type ClientRequest,
  ELICITATION_TIMEOUT_MS,
  type Era,
  getElicitationSupport,
  toLegacyElicitation,
  toToolCall,
} from './client-request';
import type { Dispatcher } from './dispatcher';
import { projectResult } from './exact-numbers';
import { RelayingServer } from './protocol-errors';

export const SERVER_INFO = { name: 'groundwork', title: 'Groundwork', version: VERSION };
/** The `_meta` of every 2026-07-28 result. */
export const RESULT_META = { [SERVER_INFO_META_KEY]: SERVER_INFO };

const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
};

/**
 * Claude Code waits about 3 s for `server/discover`. A slower upstream's instructions are omitted, but its tools are
 * still listed.
 */
const DISCOVER_TIMEOUT_MS = 2000;

const METHODS = [
  'tools/list',
  'tools/call',
  'resources/list',
  'resources/templates/list',
  'resources/read',
  'resources/subscribe',
  'prompts/list',
  'prompts/get',
  'completion/complete',
] as const;

interface ServerDependencies {
  readonly catalog: Catalog;
  readonly dispatcher: Dispatcher;
  /** Called for each request, because on stdio the user may sign in or out between requests. */
  readonly getCaller: () => Caller;
  /** Returns the target of the client's subscriptions, or undefined if the client cannot be notified later. */
  readonly getSubscriber: () => Subscriber | undefined;
}

/** Exposes the catalog as an MCP server for one caller: for a connection on stdio, or a single request on HTTP. */
export async function createMcpServer(
  { catalog, dispatcher, getCaller, getSubscriber }: ServerDependencies,
  era: Era,
): Promise<Server> {
  const started = catalog.startUp();
  await (era === 'legacy'
    ? started
    : Promise.race([started, sleep(DISCOVER_TIMEOUT_MS, undefined, { ref: false })]));
  const { content } = catalog;
  const server = new RelayingServer(SERVER_INFO, {
    capabilities: CAPABILITIES,
    instructions: catalog.getInstructions(getCaller()),
  });

  const toCallRequest = ({ mcpReq }: ServerContext): CallRequest => ({
    origin: createRequestContext(getCaller(), 'mcp'),
    signal: mcpReq.signal,
  });
  const getClientRequest = (context: ServerContext): ClientRequest =>
    toClientRequest(server, getCaller(), context);

  for (const method of METHODS) {
    server.use(method, (request, context, next) =>
      started.then(() => next(request, context)).catch((error: unknown) => server.rethrow(error, context)),
    );
  }

  server.setRequestHandler('tools/list', () => ({ tools: catalog.listTools(getCaller()) }));
  server.setRequestHandler('tools/call', async ({ params }, context) => {
    const result = await dispatcher.run(`tool ${params.name}`, getClientRequest(context), (call) =>
      catalog.callTool(toToolCall(restoreBody(params)), call),
    );
    return isInputRequiredResult(result)
      ? result
      : roundBody(projectResult(server, result, catalog.getOutputSchema(params.name)));
  });

  server.setRequestHandler('resources/list', ({ params }, context) =>
    content.listResources(params?.cursor, toCallRequest(context)),
  );
  server.setRequestHandler('resources/templates/list', () => ({
    resourceTemplates: content.listTemplates(getCaller()),
  }));
  server.setRequestHandler('resources/read', ({ params: { uri } }, context) =>
    dispatcher.run(`resource ${uri}`, getClientRequest(context), (call) => content.readResource(uri, call)),
  );
  server.setRequestHandler('resources/subscribe', async ({ params }) => {
    await getSubscriber()?.subscribe(params.uri, getCaller());
    return {};
  });
  server.setRequestHandler('resources/unsubscribe', ({ params }) => {
    getSubscriber()?.unsubscribe(params.uri);
    return {};
  });

  server.setRequestHandler('prompts/list', () => ({ prompts: content.listPrompts(getCaller()) }));
  server.setRequestHandler('prompts/get', ({ params }, context) =>
    dispatcher.run(`prompt ${params.name}`, getClientRequest(context), (call) =>
      content.getPrompt(params, call),
    ),
  );
  server.setRequestHandler('completion/complete', ({ params }, context) =>
    content.complete(params, toCallRequest(context)),
  );
  return server;
}

function toClientRequest(server: Server, caller: Caller, { mcpReq, http }: ServerContext): ClientRequest {
  const { signal, envelope } = mcpReq;
  const progressToken = mcpReq._meta?.progressToken;
  const onProgress: ClientRequest['onProgress'] =
    progressToken === undefined
      ? undefined
      : // Ignore send errors: a disconnected client needs no progress.
        (progress) =>
          void mcpReq
            .notify({ method: 'notifications/progress', params: { ...progress, progressToken } })
            .catch(() => undefined);
  const traceparent = mcpReq._meta?.traceparent ?? http?.req?.headers.get('traceparent');
  const baseRequest = { caller, signal, onProgress, traceparent };

  if (envelope) {
    const { inputResponses } = mcpReq;
    return {
      ...baseRequest,
      era: 'modern',
      getElicitationSupport: () => getElicitationSupport(envelope),
      requestState: mcpReq.requestState(),
      inputResponses,
    };
  }
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- The 2025 era has no other source of capabilities.
  const elicitation = server.getClientCapabilities()?.elicitation;
  return {
    ...baseRequest,
    era: 'legacy',
    getElicitationSupport: () => elicitation,
    lacksElicitation: !elicitation,
    send: (elicitationRequest) =>
      mcpReq
        .send(
          { method: 'elicitation/create', params: roundBody(toLegacyElicitation(elicitationRequest)) },
          { signal, timeout: ELICITATION_TIMEOUT_MS },
        )
        .then(restoreBody, () => ({ action: 'cancel' })),
  };
}
