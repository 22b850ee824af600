import { type CallPipeline, type CallRequest, createContractOperation } from '@groundwork/calls';
import type { Limits } from '@groundwork/config';
import type { Contract, Envelope, Output } from '@groundwork/contracts';
import type { Bus } from './bus';

/** Calls contracts through the call pipeline and over a bus. Front ends and service-to-service calls use it. */
export class BusClient {
  constructor(
    readonly pipeline: CallPipeline,
    private readonly bus: Bus,
    private readonly limits: Limits,
  ) {}

  call<C extends Contract>(contract: C, input: unknown, request: CallRequest): Promise<Envelope<Output<C>>> {
    const operation = createContractOperation(contract, this.limits, (validInput, call) =>
      this.bus.send(contract, validInput, call),
    );
    return this.pipeline.run(operation, input, request);
  }
}
