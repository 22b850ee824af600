import type { BusClient } from '@groundwork/bus';
import { type CallRequest, unwrapEnvelope } from '@groundwork/calls';
import type { Arguments, Contract, Output } from '@groundwork/contracts';

/** Calls a contract on behalf of a caller. Throws a `GroundworkError` if the call fails. */
export type CallContract = <C extends Contract>(contract: C, input: Arguments<C>) => Promise<Output<C>>;

/** For background jobs: `createCaller(job)` makes calls as the job's owner, and aborts them when the job stops. */
export type ContractCallerFactory = (request: CallRequest) => CallContract;

export function createContractCallerFactory(client: BusClient): ContractCallerFactory {
  return ({ origin, signal, elicit: ask }) =>
    async (contract, input) =>
      unwrapEnvelope(await client.call(contract, input, { origin, signal, elicit: ask }));
}
