import * as fc from 'fast-check';
import { combineConfidences } from './confidence';

const combine = (confidences, threshold = 0.6) =>
  combineConfidences(
    Object.entries(confidences).map(([name, confidence]) => ({ name, confidence })),
    threshold,
  );

it.each([
  [{}, 0],
  [{ files: 0.8, graph: 0.1, environment: 0 }, 0.8],
  [{ files: 0.8, graph: 0.7 }, 0.84],
  [{ files: 0.7, graph: 0.8 }, 0.86],
  [{ files: 0.8, environment: 0.7 }, 0.83],
  [{ files: 0.59, graph: 0.59, environment: 0.59 }, 0.59],
  [{ files: 0.2, web: 1 }, 0.28],
  [{ files: 0.58, web: 1 }, 0.59],
])('combines %j to %d', (confidences, confidence) => {
  expect(combine(confidences)).toBe(confidence);
});

it('is never below the best local source, and never reaches the threshold because of the web', async () => {
  const share = fc.integer({ min: 0, max: 100 }).map((percent) => percent / 100);
  await fc.assert(
    fc.property(
      share,
      share,
      share,
      fc.double({ min: 0, max: 1, noNaN: true }),
      (files, graph, web, threshold) => {
        const confidence = combine({ files, graph, web }, threshold);
        expect(confidence).toBeGreaterThanOrEqual(Math.max(files, graph));
        expect(confidence).toBeLessThanOrEqual(1);
        expect(confidence >= threshold).toBe(combine({ files, graph }, threshold) >= threshold);
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});
