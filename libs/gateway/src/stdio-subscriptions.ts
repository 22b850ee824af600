import type { Caller } from '@groundwork/calls';
import { GroundworkError } from '@groundwork/contracts';
import type { Notification, Transport } from '@modelcontextprotocol/server';
import type { MessageHandler } from './identified-messages';
import { toRpcError } from './protocol-errors';
import type { Release, Subscriptions } from './subscriptions';

/**
 * Holds the subscriptions of each `subscriptions/listen` request until it is cancelled. The SDK filters the
 * notifications for each request.
 */
export function withSubscriptions(
  transport: Transport,
  subscriptions: Subscriptions,
  getCaller: () => Caller,
  notify: (notification: Notification) => void,
): MessageHandler {
  const forwardMessage = transport.onmessage;
  const listens = new Map<unknown, Promise<Release | undefined>>();
  const endListen = async (id: unknown): Promise<void> => {
    const listen = listens.get(id);
    listens.delete(id);
    (await listen)?.();
  };
  subscriptions.catalog.on('resourceUpdated', (uri) => {
    if (listens.size > 0) notify({ method: 'notifications/resources/updated', params: { uri } });
  });

  return (message, extra) => {
    if (!('method' in message)) return forwardMessage?.(message, extra);
    const deliver = (): void => forwardMessage?.(message, extra);
    const cancelledId = message.method === 'notifications/cancelled' ? message.params?.requestId : undefined;
    if (listens.has(cancelledId)) return void endListen(cancelledId).then(deliver);
    if (message.method !== 'subscriptions/listen' || !('id' in message)) return deliver();

    const { id } = message;
    const sendError = (error: unknown): undefined => {
      if (!(error instanceof GroundworkError)) throw error;
      listens.delete(id);
      void transport.send({ jsonrpc: '2.0', id, error: toRpcError(error) }).catch(transport.onerror);
    };
    void endListen(id);
    listens.set(
      id,
      subscriptions.listen(message, getCaller()).then((release) => (deliver(), release), sendError),
    );
  };
}
