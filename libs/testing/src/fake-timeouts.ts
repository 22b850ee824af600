interface FakeTimeouts extends Disposable {
  advanceSeconds(seconds: number): void;
  getPendingCount(): number;
}

// The benchmarks use this library too, so it is checked without Jest's types.
interface JestTimers {
  useFakeTimers(options: { doNotFake: readonly string[] }): void;
  advanceTimersByTime(milliseconds: number): void;
  getTimerCount(): number;
  useRealTimers(): void;
}

const REAL_APIS = [
  'Date',
  'hrtime',
  'nextTick',
  'queueMicrotask',
  'setImmediate',
  'clearImmediate',
  'setInterval',
  'clearInterval',
];

/** Freezes the global `setTimeout` and `performance.now()` until disposal. I/O, heartbeats and polling keep running. */
export function useFakeTimeouts(): FakeTimeouts {
  const { jest } = import.meta as ImportMeta & { jest: JestTimers };
  jest.useFakeTimers({ doNotFake: REAL_APIS });
  return {
    advanceSeconds: (seconds) => jest.advanceTimersByTime(seconds * 1000),
    getPendingCount: () => jest.getTimerCount(),
    [Symbol.dispose]: () => jest.useRealTimers(),
  };
}
