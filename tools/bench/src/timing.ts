/** `share` is from 0 to 1. */
export function getPercentile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.max(Math.ceil(sorted.length * share) - 1, 0)] ?? NaN;
}

export function getMedian(values: readonly number[]): number {
  return getPercentile(values, 0.5);
}

export async function measureMilliseconds(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** Times the work for each input in turn. */
export async function measureEachInput<T>(
  inputs: Iterable<T>,
  work: (input: T) => unknown,
): Promise<number[]> {
  const times: number[] = [];
  for (const input of inputs) times.push(await measureMilliseconds(() => work(input)));
  return times;
}

export function roundFigure(value: number): number {
  return Number(value.toPrecision(3));
}
