import { decodeText } from './text-encoding';

/**
 * Returns the number of the first line that `decodeText` cannot decode. `text` is its result for `bytes` with `fatal:
 * false`.
 */
export function findUndecodableLine(bytes: Uint8Array, text: string): number | undefined {
  const offset = text.indexOf('\ufffd');
  try {
    // A valid file may hold U+FFFD itself.
    if (offset >= 0) decodeText(bytes);
    return undefined;
  } catch {
    return text.slice(0, offset).split('\n').length;
  }
}
