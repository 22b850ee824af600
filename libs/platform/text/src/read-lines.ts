import { splitLines } from './split-lines';

/** Yields UTF-8 lines, split at LF only. `readline` also splits at U+2028 and U+2029, which JSON leaves unescaped. */
export async function* readLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const lines: string[] = [];
  const onChunk = splitLines({
    maxBytes: Infinity,
    onLine: (line) => lines.push(line.toString('utf8', 0, line.length - 1)),
  });
  for await (const chunk of chunks) {
    onChunk(chunk);
    yield* lines.splice(0);
  }
  onChunk(Buffer.from('\n'));
  yield* lines.filter((line) => line !== '');
}
