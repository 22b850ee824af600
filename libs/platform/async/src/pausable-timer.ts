/** A timer that can be paused, as during an elicitation. */
export class PausableTimer {
  private timer: NodeJS.Timeout;
  private runningSince = performance.now();
  private pauses = 0;
  private remainingMs: number;

  constructor(
    private readonly durationMs: number,
    private readonly onEnd: () => void,
  ) {
    this.remainingMs = durationMs;
    this.timer = setTimeout(onEnd, durationMs);
  }

  /** Resets the remaining time to `durationMs`. A paused timer stays paused. */
  restart(): void {
    this.remainingMs = this.durationMs;
    if (this.pauses > 0) return;
    clearTimeout(this.timer);
    this.runningSince = performance.now();
    this.timer = setTimeout(this.onEnd, this.durationMs);
  }

  async runPaused<T>(wait: () => Promise<T>): Promise<T> {
    if (this.pauses++ === 0) {
      clearTimeout(this.timer);
      this.remainingMs -= performance.now() - this.runningSince;
    }
    try {
      return await wait();
    } finally {
      if (--this.pauses === 0) {
        this.runningSince = performance.now();
        this.timer = setTimeout(this.onEnd, Math.max(0, this.remainingMs));
      }
    }
  }

  stop(): void {
    clearTimeout(this.timer);
    // A pause that never ends, so that a late elicitation result does not restart the timer.
    this.pauses++;
  }
}
