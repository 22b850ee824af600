import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';

/**
 * Decodes a user's file as UTF-8, or as the UTF-16 that its byte-order mark names, and drops the mark.
 * Invalid bytes throw a TypeError, or become U+FFFD when `fatal` is false.
 */
export function decodeText(bytes: Uint8Array, { fatal = true } = {}): string {
  return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal }).decode(bytes);
}

/** Encodes `text` in the encoding of `original`, with a byte-order mark if that has one. */
export function encodeTextLike(original: Uint8Array, text: string): Buffer {
  const encoding = getBOMEncoding(original);
  if (encoding === null) return Buffer.from(text);
  const bytes = Buffer.from(`\uFEFF${text}`, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}
