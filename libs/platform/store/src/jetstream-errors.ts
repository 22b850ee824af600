import { API_ERROR, isApiError, isPermissionError, retryDuringElection } from '@groundwork/bus';
import { GroundworkError } from '@groundwork/contracts';
import { getRootMessage } from '@groundwork/errors';

const OUT_OF_SPACE_CODES = [
  API_ERROR.accountResourcesExceeded,
  API_ERROR.insufficientResources,
  API_ERROR.storageResourcesExceeded,
  API_ERROR.storeFailed,
];

/** Retries `attempt` during a reconnection or a leader election, and converts a final error to a GroundworkError. */
export function withRetry<T>(attempt: () => Promise<T>): Promise<T> {
  return retryDuringElection(attempt).catch((error: unknown) => {
    throw toStoreError(error);
  });
}

export function toStoreError(cause: unknown): GroundworkError {
  if (cause instanceof GroundworkError) return cause;
  const message = `The store on NATS failed: ${getRootMessage(cause)}.`;
  const createError = (code: GroundworkError['code'], suggestion: string): GroundworkError =>
    new GroundworkError({ code, message, suggestion }, { cause });
  if (isPermissionError(cause))
    return createError('NOT_CONFIGURED', "Give this service's NATS user the permissions in docs/store.md.");
  if (isApiError(cause, API_ERROR.noSuitablePeers, API_ERROR.notClustered))
    return createError(
      'NOT_CONFIGURED',
      'Start more JetStream servers, or lower store.replicas in config.yaml.',
    );
  if (isApiError(cause, ...OUT_OF_SPACE_CODES))
    return createError(
      'STORAGE_FAILED',
      "Free space on the NATS servers, or raise JetStream's storage limits.",
    );
  return createError(
    'SERVICE_UNAVAILABLE',
    'Check that most NATS servers are up and have disk space. A change may have been made: check before you repeat it.',
  );
}
