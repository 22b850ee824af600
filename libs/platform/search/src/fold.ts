/**
 * Removes the differences that a search ignores: case, accents, width and Unicode form. Keeps line breaks.
 */
export function foldText(text: string): string {
  if (!/[^\0-\x7f]/.test(text)) return text.toLowerCase();
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\u0300-\u036f]|\ufe0f/g, '')
    .replaceAll('ς', 'σ')
    .replaceAll('’', "'")
    .normalize('NFC');
}
