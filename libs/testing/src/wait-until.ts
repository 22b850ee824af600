import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats a check until it stops throwing. The deadline only ends a test that would hang; it measures nothing. */
export async function waitUntil<T>(check: () => T | Promise<T>, deadlineMs = 120_000): Promise<T> {
  const deadline = Date.now() + deadlineMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(25);
    }
  }
}
