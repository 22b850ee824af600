import type { UpstreamError } from './upstream-error';

const INITIAL_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 30_000;
const MAX_RETRY_AFTER_MS = 3_600_000;

/** Exponential backoff with jitter, never shorter than the server's Retry-After. */
export function getBackoffMs(failureCount: number, { retryInfo }: UpstreamError): number {
  const upperBoundMs = Math.min(INITIAL_BACKOFF_MS * 2 ** failureCount, MAX_BACKOFF_MS);
  const jitteredMs = Math.round(upperBoundMs * (0.5 + Math.random() / 2));
  return Math.max(jitteredMs, Math.min(retryInfo.retryAfterMs ?? 0, MAX_RETRY_AFTER_MS));
}
