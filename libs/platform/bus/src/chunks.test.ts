import * as fc from 'fast-check';
import { ChunkReader, toChunks } from './chunks';

const createConnection = (max_payload) => ({ info: { max_payload } });

describe('chunked messages', () => {
  it('reassembles a message that is split at any byte, including inside a character', async () => {
    await fc.assert(
      fc.property(
        fc.string({ unit: 'binary', maxLength: 300 }),
        fc.integer({ min: 257, max: 400 }),
        (text, max) => {
          const reader = new ChunkReader();
          const results = toChunks({ text }, createConnection(max)).map((chunk) => reader.read(chunk));
          expect(results.pop()).toEqual({ message: { text } });
          expect(results.filter(Boolean)).toEqual([]);
        },
      ),
      { seed: 1 },
    );
  });

  it('throws when a chunk is missing instead of returning a truncated message', () => {
    const [first, , third] = toChunks('x'.repeat(100), createConnection(266));
    const reader = new ChunkReader();
    reader.read(first);
    expect(() => reader.read(third)).toThrow('Received chunk 3/11, but expected chunk 2');
  });
});
