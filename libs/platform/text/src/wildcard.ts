/**
 * Whether `text` consists of the segments in order, with any text between them. Unlike a RegExp, it never backtracks.
 */
export function matchesSegments(text: string, [first = '', ...rest]: readonly string[]): boolean {
  const last = rest.pop();
  if (last === undefined) return text === first;
  let position = first.length;
  for (const segment of rest) {
    const segmentIndex = text.indexOf(segment, position);
    if (segmentIndex < 0) return false;
    position = segmentIndex + segment.length;
  }
  return text.startsWith(first) && text.slice(position).endsWith(last);
}

/** In `pattern`, `*` matches any text. No other character is special. */
export function matchesPattern(pattern: string, name: string): boolean {
  return pattern.includes('*') ? matchesSegments(name, pattern.split('*')) : name === pattern;
}
