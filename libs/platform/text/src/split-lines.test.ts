import * as fc from 'fast-check';
import { splitLines } from './split-lines';

it('emits exactly the lines within maxBytes, for any chunk size', async () => {
  const lines = fc.array(fc.stringMatching(/^[aé ]{0,20}$/).map((line) => `${line}\n`));
  await fc.assert(
    fc.property(lines, fc.integer({ min: 1, max: 30 }), (inputLines, chunkSize) => {
      const outputLines = [];
      const onChunk = splitLines({
        maxBytes: 12,
        onLine: (line) => outputLines.push(String(line)),
        onTooLong: () => outputLines.push(null),
      });
      const bytes = Buffer.from(inputLines.join(''));
      for (let start = 0; start < bytes.length; start += chunkSize)
        onChunk(bytes.subarray(start, start + chunkSize));
      expect(outputLines).toEqual(inputLines.map((line) => (Buffer.byteLength(line) <= 12 ? line : null)));
    }),
    { seed: 1 },
  );
});
