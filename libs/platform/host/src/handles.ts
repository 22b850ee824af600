import type { Caller, Elicit, Progress, RequestContext } from '@groundwork/calls';
import type { Contract, Input, Output } from '@groundwork/contracts';
import type { Logger } from '@groundwork/telemetry';
import { Ctx, MessagePattern, Payload } from '@nestjs/microservices';
import type { CallContract } from './contract-caller';

export interface CallContext {
  readonly caller: Caller;
  readonly traceId: string;
  /** Pass it to `JobQueue.start`, so that the job runs as this caller. */
  readonly origin: RequestContext;
  /** Aborts when the caller cancels or the call times out. */
  readonly signal: AbortSignal;
  /** A child logger that adds `traceId` to each record. */
  readonly log: Logger;
  readonly progress: (progress: Progress) => void;
  /** Sends an elicitation request, and pauses the call's timeout until the response. Throws if the call is cancelled. */
  readonly ask: Elicit;
  /** False if the client is known not to support elicitation. */
  readonly canAsk: boolean;
  /** Calls another contract on the caller's behalf. Throws a `GroundworkError` if that call fails. */
  readonly call: CallContract;
}

type Handler<C extends Contract> = (input: Input<C>, context: CallContext) => Output<C> | Promise<Output<C>>;

/** Registers a controller method as the handler of `contract`. The compiler checks its input and output types. */
export function Handles<C extends Contract>(contract: C) {
  return <H extends Handler<C>>(
    target: object,
    method: string,
    descriptor: TypedPropertyDescriptor<H>,
  ): void => {
    Payload()(target, method, 0);
    Ctx()(target, method, 1);
    MessagePattern(contract.name, { contract })(target, method, descriptor);
  };
}
