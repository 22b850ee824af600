import * as fc from 'fast-check';
import { truncateToBudget } from './budget';

const text = fc
  .tuple(fc.string({ unit: 'grapheme', maxLength: 8 }), fc.nat(2000))
  .map(([unit, times]) => unit.repeat(times));
const library = fc.record({ name: fc.string(), url: fc.constant('https://example.test'), docs: text });
const error = fc.record({
  query: fc.string(),
  results: fc.array(fc.record({ title: fc.string(), url: fc.string(), snippet: text }), { maxLength: 3 }),
});
const EMPTY_ENRICHMENT = { libraries: [], guidance: [], errors: [], skipped: [], truncated: false };

it('never exceeds the byte budget', async () => {
  await fc.assert(
    fc.property(
      fc.array(library),
      fc.array(error),
      fc.integer({ min: 2000, max: 30_000 }),
      (libraries, errors, maxBytes) => {
        expect(
          Buffer.byteLength(
            JSON.stringify(truncateToBudget({ ...EMPTY_ENRICHMENT, libraries, errors }, maxBytes)),
          ),
        ).toBeLessThanOrEqual(maxBytes);
      },
    ),
    { seed: 4, numRuns: 50 },
  );
});

it('truncates the long text, and keeps the short one whole', () => {
  const libraries = [{ docs: 'a'.repeat(50_000) }, { docs: 'b'.repeat(500) }];
  const fitted = truncateToBudget({ ...EMPTY_ENRICHMENT, libraries }, 3000);
  expect(fitted.libraries[0].docs).toMatch(/^a{2300,}…$/);
  expect(fitted).toMatchObject({ libraries: [{}, libraries[1]], truncated: true });
});
