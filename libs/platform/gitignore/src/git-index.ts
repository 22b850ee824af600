const HEADER_BYTES = 12;
const STAT_BYTES = 40;
const HAS_MORE_FLAGS = 0x4000;

/**
 * Parses git's index file (version 2, 3 or 4). Returns the sorted paths, with one character for each byte.
 */
export function parseTrackedPaths(index: Buffer | undefined, hashBytes: number): string[] {
  if (!index || index.length < HEADER_BYTES || index.toString('latin1', 0, 4) !== 'DIRC') return [];
  const sharesPrefixes = index.readUInt32BE(4) === 4;
  const count = index.readUInt32BE(8);
  const paths: string[] = [];

  for (let entry = HEADER_BYTES; paths.length < count;) {
    const flags = entry + STAT_BYTES + hashBytes;
    if (flags + 2 >= index.length) break;
    let offset = flags + (index.readUInt16BE(flags) & HAS_MORE_FLAGS ? 4 : 2);
    let prefix = '';
    if (sharesPrefixes) {
      let dropped = -1;
      for (let byte = 0x80; byte & 0x80;) {
        byte = index[offset++] ?? 0;
        dropped = (dropped + 1) * 0x80 + (byte & 0x7f);
      }
      const previous = paths.at(-1) ?? '';
      prefix = previous.slice(0, previous.length - dropped);
    }
    const end = index.indexOf(0, offset);
    // No system allows longer paths, and a crafted index could make each path longer than the previous one.
    if (end < 0 || prefix.length > 4096) break;
    paths.push(prefix + index.toString('latin1', offset, end));
    entry = sharesPrefixes ? end + 1 : entry + ((end - entry + 8) & ~7);
  }
  return paths;
}
