import type { HealthCheck } from '@groundwork/contracts';

/** Stores the audit log as JSON lines. Several processes may use one storage concurrently. */
export interface AuditStorage {
  /** Resolves once `lines` would survive a crash of this process. A retry of a batch passes the same `id`. */
  append(lines: string, id: string): Promise<void>;
  /** Yields every line from `since` onwards, and possibly earlier ones, in approximately chronological order. */
  read(since: Date): AsyncIterable<string>;
  /** Returns a check that reports lost events, if there are any. */
  checkHealth?(): Promise<HealthCheck | undefined>;
  close(): Promise<void>;
}

/** The value of `v`, the first field of every line. */
export const FORMAT_VERSION = 1;
export const DAY_MS = 86_400_000;
