import { decodeText, encodeTextLike } from './text-encoding';

const TEXT = 'Größe: 5 €, 🙂\r\n';

it.each([
  ['UTF-8', Buffer.from(TEXT)],
  ['UTF-8 with a byte-order mark', Buffer.from(`\uFEFF${TEXT}`)],
  ['UTF-16LE', Buffer.from(`\uFEFF${TEXT}`, 'utf16le')],
  ['UTF-16BE', Buffer.from(`\uFEFF${TEXT}`, 'utf16le').swap16()],
])('decodes and re-encodes %s', (_encoding, bytes) => {
  expect(decodeText(bytes)).toBe(TEXT);
  expect(encodeTextLike(bytes, TEXT)).toEqual(bytes);
});

it('rejects invalid bytes unless fatal is false', () => {
  const bytes = Buffer.from('café!', 'latin1');
  expect(() => decodeText(bytes)).toThrow('not valid');
  expect(decodeText(bytes, { fatal: false })).toBe('caf\uFFFD!');
});
