import { RateLimiter } from './rate-limiter';

const admitted = (rates: RateLimiter, caller: string, calls: number, now: number) =>
  Array.from({ length: calls }, () => rates.take(caller, now)).filter((rejection) => !rejection).length;

it("admits a second's calls in a burst, and the rest as time passes", () => {
  const rates = new RateLimiter(100);
  expect(admitted(rates, 'a', 150, 0)).toBe(100);
  expect(admitted(rates, 'a', 150, 250)).toBe(25);
  expect(admitted(rates, 'a', 150, 60_000)).toBe(100);
});

it("does not count one caller's calls against another", () => {
  const rates = new RateLimiter(2);
  admitted(rates, 'a', 5, 0);
  expect(rates.take('a', 0)).toMatchObject({ code: 'RATE_LIMITED', details: { retryAfterSeconds: 1 } });
  expect(rates.take('b', 0)).toBeUndefined();
});
