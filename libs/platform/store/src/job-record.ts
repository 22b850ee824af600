import { hostname } from 'node:os';
import { RequestContext } from '@groundwork/calls';
import * as z from 'zod';

/** Stops a job that crashes its replica from being retried on every replica indefinitely. */
export const MAX_ATTEMPTS_WITHOUT_PROGRESS = 3;

const Lease = z.object({ token: z.string(), host: z.string(), pid: z.int(), renewedAt: z.number() });
type Lease = z.infer<typeof Lease>;

const JobMetadata = z.object({
  origin: RequestContext,
  /** Absent while no process runs the job. */
  lease: Lease.optional(),
  attempt: z.int(),
  /** The number of consecutive attempts that neither saved state nor stopped gracefully. */
  fruitless: z.int(),
  cancelled: z.boolean(),
  /** The ids of the records that the job's attempts have written. */
  fenced: z.array(z.string()),
});

export type JobRecord<State> = z.infer<typeof JobMetadata> & { state: State };

export function createJobRecordSchema<State>(state: z.ZodType<State>): z.ZodType<JobRecord<State>> {
  return JobMetadata.extend({ state });
}

export function createLease(): Lease {
  return { token: crypto.randomUUID(), host: hostname(), pid: process.pid, renewedAt: Date.now() };
}

/** A heuristic. A false negative is safe, because fencing rejects the previous holder's writes. */
export function isLeaseActive(lease: Lease | undefined, leaseMs: number): boolean {
  if (!lease || Date.now() - lease.renewedAt > leaseMs) return false;
  if (lease.host !== hostname()) return true;
  try {
    return process.kill(lease.pid, 0);
  } catch {
    return false;
  }
}
