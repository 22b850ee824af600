import { once } from 'node:events';

/** The servers behind the gateway do not get the terminal's signals, so each of these must end in stopping them. */
export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Only the first signal is caught, so a second one ends the process at once. */
export async function waitForStopSignal(): Promise<void> {
  const caught = new AbortController();
  await Promise.any(STOP_SIGNALS.map((name) => once(process, name, { signal: caught.signal })));
  caught.abort();
}

export function createStopSignal(): AbortSignal {
  const stop = new AbortController();
  void waitForStopSignal().then(() => stop.abort());
  return stop.signal;
}
