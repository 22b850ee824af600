import { Readable } from 'node:stream';
import { readLines } from './read-lines';

it.each(['', '\n'])('splits at LF only, across chunk boundaries, with the terminator %j', async (end) => {
  const lines = ['a\u2028b\u2029c', '', '\u0085\r\v\f\0😀'];
  const chunks = [...Buffer.from(lines.join('\n') + end)].map((byte) => Buffer.of(byte));
  expect(await Array.fromAsync(readLines(Readable.from(chunks)))).toEqual(lines);
});
