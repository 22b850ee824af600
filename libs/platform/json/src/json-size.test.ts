import * as fc from 'fast-check';
import { estimateJsonBytes } from './json-size';

it('exceeds the limit exactly when the serialized JSON does', async () => {
  await fc.assert(
    fc.property(fc.jsonValue({ stringUnit: 'binary' }), fc.nat(600), (value, limit) => {
      expect(estimateJsonBytes(limit, value) > limit).toBe(Buffer.byteLength(JSON.stringify(value)) > limit);
    }),
    { seed: 1, numRuns: 500 },
  );
});
