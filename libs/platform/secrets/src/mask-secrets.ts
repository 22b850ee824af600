import { findInlineSecrets } from './find-secrets';
import { mergeSecrets } from './secret';
import { findBlockSecrets } from './secret-blocks';

interface MaskOptions {
  /** The text's path, if any. It selects the syntax: code or settings. */
  readonly file?: string;
  /**
   * Only the range from `start` to `end` is returned. A secret that partly overlaps the range is still
   * masked.
   */
  readonly start?: number;
  readonly end?: number;
}

const MASK = '[secret]';
/** The number of characters scanned on each side of the range, before it is extended to whole lines. */
const MARGIN = 2000;

/** Replaces each secret with `[secret]`. Line breaks are kept, so line numbers do not change. */
export function maskSecrets(text: string, { file, start = 0, end = text.length }: MaskOptions = {}): string {
  const from = start > MARGIN ? text.lastIndexOf('\n', start - MARGIN) + 1 : 0;
  const to = text.indexOf('\n', end + MARGIN) + 1 || text.length;
  const nearby = findInlineSecrets(text.slice(from, to), file).map((secret) => ({
    ...secret,
    start: secret.start + from,
    end: secret.end + from,
  }));

  let masked = '';
  let next = start;
  for (const secret of mergeSecrets([...findBlockSecrets(text, file), ...nearby])) {
    if (secret.end <= start || secret.start >= end) continue;
    const hidden = text.slice(Math.max(start, secret.start), Math.min(end, secret.end));
    masked += text.slice(next, secret.start) + hidden.replace(/\S[^\r\n]*/g, MASK);
    next = secret.end;
  }
  return masked + text.slice(next, end);
}
