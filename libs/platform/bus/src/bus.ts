import type { Call } from '@groundwork/calls';
import { type Contract, GroundworkError } from '@groundwork/contracts';

/** Delivers a call to the service that handles it. A failed call rejects with a GroundworkError. */
export interface Bus {
  send(contract: Contract, input: unknown, call: Call): Promise<unknown>;
  /** Throws if the transport is disconnected. */
  ping(): Promise<void>;
  close(): Promise<void>;
}

export function createNoResponderError({ service, name, isPlugin }: Contract): GroundworkError {
  return new GroundworkError({
    code: 'SERVICE_UNAVAILABLE',
    message: `No running ${service} service answers ${name}.`,
    suggestion: isPlugin
      ? 'The service has stopped. Repeat the call after it restarts.'
      : `Start one with "groundwork service ${service}", or unset NATS_URL to run it in this process.`,
  });
}

export function createReplicaLostError({ service, name, effect }: Contract): GroundworkError {
  return new GroundworkError({
    code: 'SERVICE_UNAVAILABLE',
    message: `The ${service} service stopped answering during ${name}.`,
    suggestion:
      effect === 'read' ? 'Try again.' : 'The change may have been made. Check that before you try again.',
  });
}
