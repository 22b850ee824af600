import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createTempDirectory } from '../temp-directory';

/** Blocks a scripted server until the test opens the latch. Its state is a file, so that it works across processes. */
export class Latch {
  readonly file = path.join(createTempDirectory(), 'open');

  open(): void {
    writeFileSync(this.file, '');
  }
}

export async function waitForLatch(file: string | undefined): Promise<void> {
  while (file !== undefined && !existsSync(file)) await sleep(10, undefined, { ref: false });
}
