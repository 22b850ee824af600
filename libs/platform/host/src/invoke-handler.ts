import { raceWithSignal } from '@groundwork/async';
import type { Call } from '@groundwork/calls';
import type { MessageHandler } from '@nestjs/microservices';
import { isObservable, lastValueFrom } from 'rxjs';
import { createContractCallerFactory } from './contract-caller';
import type { CallContext } from './handles';
import type { Runtime } from './runtime';

export async function invokeHandler(
  handler: MessageHandler,
  input: unknown,
  { origin, signal, onProgress, elicit: ask }: Call,
  { log, client }: Runtime,
): Promise<unknown> {
  const context: CallContext = {
    caller: origin.caller,
    traceId: origin.traceId,
    origin,
    signal,
    get log() {
      return log.child({ traceId: origin.traceId });
    },
    progress: (progress) => onProgress?.(progress),
    ask: async (request) => {
      signal.throwIfAborted();
      return ask && raceWithSignal(ask(request), signal);
    },
    canAsk: ask !== undefined,
    call: createContractCallerFactory(client)({ origin, signal, elicit: ask }),
  };
  const result: unknown = await handler(input, context);
  // Nest returns a thrown error as an Observable that emits it.
  return isObservable(result) ? lastValueFrom(result) : result;
}
