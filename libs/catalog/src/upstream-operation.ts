import type { CallRequest, Operation } from '@groundwork/calls';
import { enforceLimit, type Limits } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import { estimateJsonBytes, ExactNumber } from '@groundwork/json';
import { getRpcError } from '@groundwork/upstreams/core';

/** JSON.parse reads any depth, but JSON.stringify runs out of stack at a few thousand. */
const MAX_NESTING_DEPTH = 1000;

type OperationSteps<Input, Output> = Pick<
  Operation<Input, Output>,
  'name' | 'effect' | 'permission' | 'authorise' | 'getOutcome'
> & {
  send(input: Input, request: CallRequest): Promise<Output>;
};

/** Only sizes are checked: the server validates its own arguments, and the connection enforces the timeout. */
export function createUpstreamOperation<Input, Output>(
  limits: Limits,
  steps: OperationSteps<Input, Output>,
): Operation<Input, Output> {
  return {
    ...steps,
    validate(input) {
      enforceLimit(limits, 'requestBytes', estimateJsonBytes(limits.requestBytes, input));
      return input as Input;
    },
    async dispatch(input, request) {
      let response: unknown;
      try {
        return (response = await steps.send(input, request));
      } catch (error) {
        // The server's JSON-RPC error is relayed like a result, so the same limits apply.
        response = error instanceof GroundworkError && getRpcError(error);
        throw error;
      } finally {
        requireDeliverable(response, limits);
      }
    },
  };
}

function requireDeliverable(response: unknown, limits: Limits): void {
  if (isDeeperThan(MAX_NESTING_DEPTH, response)) {
    throw new GroundworkError({
      code: 'TOO_LARGE',
      message: `The server's answer is nested over ${MAX_NESTING_DEPTH} levels deep, so it cannot be passed on.`,
      suggestion: 'Ask for a smaller part of it.',
    });
  }
  enforceLimit(limits, 'resultBytes', estimateJsonBytes(limits.resultBytes, response));
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null || value instanceof ExactNumber) return false;
  if (levels === 0) return true;
  const members: unknown[] = Array.isArray(value) ? value : Object.values(value);
  for (const member of members) if (isDeeperThan(levels - 1, member)) return true;
  return false;
}
