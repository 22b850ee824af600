import type { HealthCheck } from './define-service';
import { GroundworkError } from './groundwork-error';

/** Converts a GroundworkError to a health check. Any other `error` is rethrown. */
export function toFailedCheck(name: string, status: HealthCheck['status'], error: unknown): HealthCheck {
  if (!(error instanceof GroundworkError)) throw error;
  return { name, status, detail: error.message, suggestion: error.suggestion };
}
