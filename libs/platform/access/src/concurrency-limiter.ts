import { GroundworkError } from '@groundwork/contracts';

/** Limits the number of slots that each caller holds concurrently. */
export class ConcurrencyLimiter {
  private readonly heldCounts = new Map<string, number>();

  /** `description` names the counted items and their setting, for the error message. */
  constructor(
    private readonly maxCount: number,
    private readonly description: string,
  ) {}

  checkLimit(caller: string, count = 1): GroundworkError | undefined {
    if ((this.heldCounts.get(caller) ?? 0) + count <= this.maxCount) return undefined;
    return new GroundworkError({
      code: 'RATE_LIMITED',
      message: `The request would exceed the limit of ${this.maxCount.toLocaleString('en')} ${this.description}.`,
      suggestion: 'End one, or wait for one to end, and try again.',
    });
  }

  /** Throws RATE_LIMITED. Returns a function that releases the slots, which must be called once. */
  take(caller: string, count = 1): () => void {
    const rejection = this.checkLimit(caller, count);
    if (rejection) throw rejection;
    this.add(caller, count);
    return () => this.add(caller, -count);
  }

  private add(caller: string, change: number): void {
    const heldCount = (this.heldCounts.get(caller) ?? 0) + change;
    if (heldCount > 0) this.heldCounts.set(caller, heldCount);
    else this.heldCounts.delete(caller);
  }
}
