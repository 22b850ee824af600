import { GroundworkError } from '@groundwork/contracts';

interface TokenBucket {
  calls: number;
  updatedAt: number;
}

/** A token bucket for each caller, which holds one second's calls. */
export class RateLimiter {
  private readonly buckets = new Map<string, TokenBucket>();
  private sweptAt = 0;

  constructor(private readonly perSecond: number) {}

  /** Counts a call, or returns its rejection. The wait is never over a second. */
  take(caller: string, now = performance.now()): GroundworkError | undefined {
    if (now - this.sweptAt > 1000) this.sweep(now);
    const bucket = this.buckets.get(caller) ?? { calls: this.perSecond, updatedAt: now };
    this.buckets.set(caller, bucket);
    const refill = ((now - bucket.updatedAt) / 1000) * this.perSecond;
    bucket.calls = Math.min(this.perSecond, bucket.calls + refill);
    bucket.updatedAt = now;
    if (bucket.calls < 1) return this.createRateLimitError();
    bucket.calls--;
    return undefined;
  }

  /** A full bucket is equivalent to no bucket, so it is deleted. */
  private sweep(now: number): void {
    for (const [caller, { updatedAt }] of this.buckets)
      if (now - updatedAt > 1000) this.buckets.delete(caller);
    this.sweptAt = now;
  }

  private createRateLimitError(): GroundworkError {
    return new GroundworkError({
      code: 'RATE_LIMITED',
      message: `You are over the limit of ${this.perSecond} calls a second (access.callsPerSecond).`,
      suggestion: 'Wait a second, and try again.',
      details: { retryAfterSeconds: 1 },
    });
  }
}
