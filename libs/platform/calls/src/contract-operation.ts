import { enforceLimit, getTimeoutSetting, type Limits } from '@groundwork/config';
import {
  type Contract,
  type Envelope,
  getResultBytes,
  GroundworkError,
  type Input,
  type Output,
} from '@groundwork/contracts';
import { estimateJsonBytes, roundNumbers } from '@groundwork/json';
import { formatZodIssue } from '@groundwork/text';
import type { Call } from './call';
import type { Operation } from './call-pipeline';
import { createValidationError } from './errors';
import { withTimeout } from './with-timeout';

/** Validates a call's input and output against `contract` and `limits`, whichever transport `send` uses. */
export function createContractOperation<C extends Contract>(
  contract: C,
  limits: Limits,
  send: (input: Input<C>, call: Call) => Promise<unknown>,
): Operation<Input<C>, Output<C>> {
  const timeout = { name: contract.name, ...getTimeoutSetting(limits, contract.timeoutClass) };
  return {
    name: contract.name,
    effect: contract.effect,
    permission: contract.permission ?? { tool: contract.name },
    audit: contract.audit,
    validate(input) {
      enforceLimit(limits, 'requestBytes', estimateJsonBytes(limits.requestBytes, input));
      return parseInput(contract, input);
    },
    async dispatch(input, request) {
      const output = contract.output.parse(
        await withTimeout(timeout, request, (call) => send(input, call)),
      ) as Output<C>;
      enforceLimit(limits, 'resultBytes', getResultBytes(output));
      return output;
    },
  };
}

const strictInputs = new WeakMap<Contract, Contract['input']>();

/** An unknown argument is rejected: ignoring a misspelt one would silently change the request. */
export function parseInput<C extends Contract>(contract: C, input: unknown): Input<C> {
  const schema = strictInputs.get(contract) ?? contract.input.strict();
  strictInputs.set(contract, schema);
  const parsed = schema.safeParse(roundNumbers(input ?? {}), { error: formatZodIssue });
  if (!parsed.success) throw createValidationError(contract.name, parsed.error);
  return parsed.data as Input<C>;
}

export function unwrapEnvelope<Data>(envelope: Envelope<Data>): Data {
  if (!envelope.success) throw new GroundworkError(envelope.error);
  return envelope.data;
}
