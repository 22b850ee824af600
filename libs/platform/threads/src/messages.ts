import type { ErrorPayload } from '@groundwork/contracts';

/** An object whose methods each take one request. */
export type WorkerMethods<Methods> = { [Method in keyof Methods]: (request: never) => unknown };

export interface WorkerRequest<Method> {
  readonly id: number;
  readonly method: Method;
  readonly request: unknown;
}

/**
 * Structured cloning drops a GroundworkError's class, so it is sent as `errorPayload`. Other errors are sent as they
 * are.
 */
export type WorkerReply<Notification = unknown> =
  | { readonly id: number; readonly result: unknown }
  | { readonly id: number; readonly errorPayload: ErrorPayload }
  | { readonly id: number; readonly unexpectedError: unknown }
  | { readonly notification: Notification };
