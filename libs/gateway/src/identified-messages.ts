import { identifyProcessCaller } from '@groundwork/auth';
import type { Caller } from '@groundwork/calls';
import type { Catalog } from '@groundwork/catalog';
import type { Settings } from '@groundwork/config';
import type { Logger } from '@groundwork/telemetry';
import type { Transport } from '@modelcontextprotocol/server';
import { announceSignInChanges } from './sign-in-changes';

export type MessageHandler = NonNullable<Transport['onmessage']>;

/**
 * Queues each stdio message until the caller is identified. Order is preserved, so that a cancellation cannot overtake
 * its request.
 */
export function queueUntilIdentified(
  catalog: Catalog,
  settings: Settings,
  log: Logger,
  onCaller: (caller: Caller) => void,
  deliver: MessageHandler,
): MessageHandler {
  const identify = identifyProcessCaller(settings, log);
  const announce = announceSignInChanges(catalog);
  // This process serves one user, so the upstream servers start only after that user has signed in.
  const startServers = catalog.upstreams.pauseStartup();
  let queue = Promise.resolve();
  return (message, extra) => {
    queue = queue.then(async () => {
      if ('method' in message && 'id' in message) {
        const caller = await identify();
        onCaller(caller);
        if (!caller.refusal) startServers();
        announce(caller);
      }
      deliver(message, extra);
    });
  };
}
