export function formatMarkdownList(items: readonly string[]): string {
  return items.map((item) => `- ${escapeMarkdown(item)}`).join('\n');
}

/** Escapes untrusted text, so that it cannot render as a link, an image or an HTML tag. */
export function escapeMarkdown(text: string): string {
  return text
    .replace(/\s+/g, ' ')
    .replace(/[\\`*[\]<>&|~]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^[#+-]|(?<=^\d+)[.)]/gu, '\\$&');
}
