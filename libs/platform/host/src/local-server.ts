import { createNoResponderError, createReplicaLostError } from '@groundwork/bus';
import type { Call } from '@groundwork/calls';
import type { Contract } from '@groundwork/contracts';
import { type CustomTransportStrategy, Server } from '@nestjs/microservices';
import { invokeHandler } from './invoke-handler';
import type { Runtime } from './runtime';

/** A Nest transport with no broker: callers in the same process invoke `handleCall` directly. */
export class LocalServer extends Server implements CustomTransportStrategy {
  /** One function for each call in flight, which rejects it. */
  private readonly pendingRejections = new Set<() => void>();

  constructor(private readonly runtime: Runtime) {
    super();
  }

  async handleCall(contract: Contract, input: unknown, call: Call): Promise<unknown> {
    const handler = this.messageHandlers.get(contract.name);
    if (!handler) throw createNoResponderError(contract);
    return new Promise((resolve, reject) => {
      const rejectCall = (): void => reject(createReplicaLostError(contract));
      this.pendingRejections.add(rejectCall);
      void invokeHandler(handler, input, call, this.runtime)
        .then(resolve, reject)
        .finally(() => this.pendingRejections.delete(rejectCall));
    });
  }

  listen(onReady: () => void): void {
    onReady();
  }

  close(): void {
    this.messageHandlers.clear();
    for (const rejectCall of this.pendingRejections) rejectCall();
  }

  on(): never {
    throw new Error('LocalServer.on is not supported: the in-process transport emits no events');
  }

  unwrap(): never {
    throw new Error('LocalServer.unwrap is not supported: the in-process transport has no native client');
  }
}
