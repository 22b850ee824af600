const NEWLINE = 0x0a;
const EDGE_BYTES = 256;

interface LineHandlers {
  readonly maxBytes: number;
  /** Called with each line, including its newline. */
  readonly onLine: (line: Buffer) => void;
  /** Called as soon as a line exceeds `maxBytes`. */
  readonly onTooLong?: () => void;
  /** Called when an oversized line ends, with its first and last EDGE_BYTES bytes. */
  readonly onSkipped?: (start: string, end: string) => void;
}

/** Returns a listener for a stream's chunks. Unlike `readline`, it does not buffer a line longer than `maxBytes`. */
export function splitLines({
  maxBytes,
  onLine,
  onTooLong,
  onSkipped,
}: LineHandlers): (chunk: Buffer) => void {
  let pendingChunks: Buffer[] = [];
  let byteCount = 0;
  let lineStart = '';
  return (chunk) => {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const segment = chunk.subarray(start, newline < 0 ? undefined : newline + 1);
      const wasWithinLimit = byteCount <= maxBytes;
      start += segment.length;
      byteCount += segment.length;
      if (byteCount > maxBytes) {
        if (wasWithinLimit) {
          lineStart = String(Buffer.concat([...pendingChunks, segment], Math.min(byteCount, EDGE_BYTES)));
          onTooLong?.();
        }
        const lineEnd = Buffer.concat([...pendingChunks.slice(-1), segment]).subarray(-EDGE_BYTES);
        pendingChunks = newline < 0 ? [lineEnd] : [];
        if (newline >= 0) onSkipped?.(lineStart, String(lineEnd));
      } else if (newline < 0) pendingChunks.push(segment);
      else
        onLine(pendingChunks.length === 0 ? segment : Buffer.concat([...pendingChunks.splice(0), segment]));
      if (newline >= 0) byteCount = 0;
    }
  };
}
