import { decodeText, findUndecodableLine } from '@groundwork/files';

export interface PageText {
  readonly text: string;
  /** Set if the file's encoding is unsupported, so that part of `text` is decoded incorrectly. */
  readonly warning?: string;
}

export function decodePage(bytes: Uint8Array): PageText {
  const text = decodeText(bytes, { fatal: false });
  const nulOffset = text.indexOf('\0');
  const line = nulOffset < 0 ? findUndecodableLine(bytes, text) : text.slice(0, nulOffset).split('\n').length;
  if (line === undefined) return { text };
  return {
    // With a NUL after each character, as in UTF-16 with no byte-order mark, a secret would be readable but
    // not masked.
    text: text.replaceAll('\0', ''),
    warning: `From line ${line} on, the file is in another encoding, so its text is misread. Save it as UTF-8.`,
  };
}
