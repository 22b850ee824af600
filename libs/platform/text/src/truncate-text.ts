/** Truncates `text` to at most `length` characters, at a nearby line end if there is one, and appends an ellipsis. */
export function truncateText(text: string, length: number): string {
  if (text.length <= length) return text;
  const start = text.slice(0, Math.max(length - 1, 0)).replace(/[\uD800-\uDBFF]$/, '');
  const lineEnd = start.lastIndexOf('\n') + 1;
  return `${lineEnd > length * 0.8 ? start.slice(0, lineEnd) : start}…`;
}
