import type { CallRequest } from '@groundwork/calls';
import type { CallContext } from '@groundwork/host';

/** Omits elicitation and progress, which an external service must not send to the caller. */
export function toCallRequest({ origin, signal }: CallContext): CallRequest {
  return { origin, signal };
}
