import { type ErrorPayload, GroundworkError } from '@groundwork/contracts';
import { findDiskError } from '@groundwork/files';
import type { Logger } from '@groundwork/telemetry';
import type * as z from 'zod';

/** An unexpected error's message may contain paths or secrets, so it is logged and the caller gets only `traceId`. */
export function toErrorPayload(error: unknown, traceId: string, log: Logger): ErrorPayload {
  if (error instanceof GroundworkError) return error.toPayload();
  log.error({ err: error, traceId }, 'A call failed unexpectedly');
  const diskError = findDiskError(error);
  if (diskError) {
    const message = `A file operation failed: ${diskError.reason}. The log names the file, under trace id ${traceId}.`;
    return { code: 'STORAGE_FAILED', message, suggestion: diskError.suggestion };
  }
  return {
    code: 'INTERNAL_ERROR',
    message: 'Groundwork failed unexpectedly.',
    suggestion: `Try again. If it persists, report it with the log line that has trace id ${traceId}.`,
  };
}

export function createValidationError(name: string, { issues }: z.ZodError): GroundworkError {
  const fieldErrors = issues.slice(0, 10).map(({ path, message }) => ({ field: path.join('.'), message }));
  return new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: fieldErrors.map(({ field, message }) => (field ? `${field}: ${message}` : message)).join('\n'),
    suggestion: `Correct the arguments to match the input schema of ${name}, and call it again.`,
    details: fieldErrors,
  });
}

export function createCancelledError(): GroundworkError {
  return new GroundworkError({
    code: 'CANCELLED',
    message: 'The call was cancelled.',
    suggestion: 'Call it again if you still need the result.',
  });
}

export function createOverloadedError(callCount: number): GroundworkError {
  return new GroundworkError({
    code: 'RATE_LIMITED',
    message: `Groundwork is already working on ${callCount} calls, which is its limit.`,
    suggestion: 'Try again in a second. The operator can add replicas, or raise limits.callsInFlight.',
    details: { retryAfterSeconds: 1 },
  });
}
