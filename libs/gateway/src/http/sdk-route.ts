import type { IncomingMessage } from 'node:http';
import { isJsonObject, tryParseJson } from '@groundwork/json';
import { type NodeServerResponseLike, toNodeHandler } from '@modelcontextprotocol/node';
import type { AuthInfo, McpHttpHandler } from '@modelcontextprotocol/server';
import { idPlaceholders, roundClientMessage } from '../exact-numbers';
import { getReplacementKey } from '../output/output-queue';
import type { Reply } from './reply';
import type { Sender } from './tool-call-route';

const EVENT_PREFIX = 'event: message\ndata: ';

/**
 * Serves a request with the SDK's handler. Output goes through the reply's queue, because the SDK's streams buffer
 * without limit.
 */
export function serveWithSdk(
  handler: McpHttpHandler,
  request: IncomingMessage,
  { response, output }: Reply,
  sender: Sender,
  body: unknown,
): Promise<void> {
  const auth: AuthInfo = { token: '', clientId: sender.caller.id, scopes: [], extra: { ...sender } };
  const fetch: McpHttpHandler['fetch'] = async (...args) => {
    const sdkResponse = await handler.fetch(...args);
    // The SDK sets `Connection: keep-alive` on every stream, even during shutdown.
    sdkResponse.headers.delete('connection');
    return sdkResponse;
  };
  const queuedResponse: NodeServerResponseLike = {
    destroyed: response.destroyed,
    writeHead: (status, headers) => response.writeHead(status, headers),
    on: (event, listener) => response.on(event, listener),
    // The SDK writes each message as one chunk.
    write(chunk) {
      const text = idPlaceholders.resolve(
        typeof chunk === 'string' ? chunk : new TextDecoder().decode(chunk),
      );
      output.write(text, output.isBlocked ? getEventKey(text) : undefined);
    },
    end: () => output.end(),
  };
  return toNodeHandler({ fetch })(Object.assign(request, { auth }), queuedResponse, roundClientMessage(body));
}

function getEventKey(event: string): string | undefined {
  const message = event.startsWith(EVENT_PREFIX) && tryParseJson(event.slice(EVENT_PREFIX.length));
  return isJsonObject(message) ? getReplacementKey(message) : undefined;
}
