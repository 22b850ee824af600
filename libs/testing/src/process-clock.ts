import { renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createTempDirectory } from './temp-directory';

/** Advances `Date.now()`, and each `setTimeout` of over 120 s, in the Node.js processes that are started with `env`. */
export class ProcessClock {
  readonly env: Readonly<Record<string, string>>;
  private readonly offsetFile = path.join(createTempDirectory({ offset: '0' }), 'offset');
  private offsetMs = 0;

  constructor() {
    const preload = new URL('fixtures/install-process-clock.js', import.meta.url);
    preload.searchParams.set('file', this.offsetFile);
    this.env = { NODE_OPTIONS: `--import=${preload.href}` };
  }

  advanceSeconds(seconds: number): void {
    this.offsetMs += seconds * 1000;
    // The rename is atomic, so no process reads a truncated offset.
    writeFileSync(`${this.offsetFile}.new`, String(this.offsetMs));
    renameSync(`${this.offsetFile}.new`, this.offsetFile);
  }
}
