import { Responder } from '@groundwork/bus';
import { type Call, type CallPipeline, parseInput, unwrapEnvelope } from '@groundwork/calls';
import type { Contract } from '@groundwork/contracts';
import type { Store } from '@groundwork/store';
import type { NatsConnection } from '@nats-io/transport-node';
import { type MessageHandler, ServerNats } from '@nestjs/microservices';
import { addStoreCheck } from './add-store-check';
import { invokeHandler } from './invoke-handler';
import type { Runtime } from './runtime';

interface Route {
  readonly contract: Contract;
  readonly handler: MessageHandler;
}

/**
 * Nest's NATS transport, adapted to the protocol of docs/bus.md. Nest's built-in protocol has no cancellation and no
 * heartbeats, drops messages over 1 MB, and drops the messages in flight at shutdown.
 */
export class NatsServer extends ServerNats {
  private readonly routes = new Map<string, Route>();
  private readonly responder: Responder;

  /** `inboundPipeline` only measures and traces calls: the calling process has already authorised and audited them. */
  constructor(
    service: string,
    private readonly nats: NatsConnection,
    private readonly inboundPipeline: CallPipeline,
    private readonly runtime: Runtime,
    private readonly store: Store,
  ) {
    super({ queue: service });
    this.responder = new Responder(nats, service, runtime.settings.limits, runtime.log);
  }

  override createNatsClient(): Promise<NatsConnection> {
    return Promise.resolve(this.nats);
  }

  override addHandler(
    name: string,
    handler: MessageHandler,
    _isEvent: boolean,
    extras: { contract: Contract },
  ): void {
    this.routes.set(name, { contract: extras.contract, handler });
  }

  override bindEvents(): void {
    for (const [name, route] of this.routes)
      this.responder.serve(name, (input, call) => this.handleCall(route, input, call));
  }

  /** Invokes the handler of `contract` in this replica, bypassing the queue group. */
  async callLocalHandler(contract: Contract, call: Call): Promise<unknown> {
    const route = this.routes.get(contract.name);
    return route && invokeHandler(route.handler, {}, call, this.runtime);
  }

  override async close(): Promise<void> {
    await this.responder.drain();
    await super.close();
  }

  private async handleCall({ contract, handler }: Route, input: unknown, call: Call): Promise<unknown> {
    const envelope = await this.inboundPipeline.run(
      {
        name: contract.name,
        effect: contract.effect,
        permission: undefined,
        validate: (rawInput) => parseInput(contract, rawInput),
        dispatch: (validInput, { origin }) =>
          addStoreCheck(
            contract,
            invokeHandler(handler, validInput, { ...call, origin }, this.runtime),
            this.store,
          ).catch((error: unknown) => {
            call.signal.throwIfAborted();
            throw error;
          }),
      },
      input,
      call,
    );
    return unwrapEnvelope(envelope);
  }
}
