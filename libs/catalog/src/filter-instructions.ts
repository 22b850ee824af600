const SENTENCE_BOUNDARY = /(?<=[.!?。])(?<!\b(?:e\.g|i\.e)\.)[ \t]+/;
const LINE_PREFIX = /^\s*(?:[-*+]\s+|\d+[.)]\s+)?/;

/** Removes each sentence of `instructions` that refers to one of `unavailableNames`, which are tool names or URIs. */
export function filterInstructions(instructions: string, unavailableNames: readonly string[]): string {
  const references = unavailableNames.filter((name) => instructions.includes(name)).map(toReferencePattern);
  const hasReference = (text: string): boolean => references.some((reference) => reference.test(text));
  return instructions
    .split('\n')
    .flatMap((line) => {
      if (!hasReference(line)) return line;
      const linePrefix = LINE_PREFIX.exec(line)?.[0] ?? '';
      const sentences = line
        .slice(linePrefix.length)
        .split(SENTENCE_BOUNDARY)
        .filter((sentence) => !hasReference(sentence));
      return sentences.length > 0 ? linePrefix + sentences.join(' ') : [];
    })
    .join('\n');
}

/** A name such as `search` is also an English word, so it counts only in a position where a tool name would be. */
function toReferencePattern(name: string): RegExp {
  const token = `(?<![\\w-])${RegExp.escape(name)}(?![\\w-])`;
  if (!/^[a-z]+$/.test(name)) return new RegExp(token);
  const before = String.raw`(?:[\x60"'*]|\b(?:[Cc]all|[Uu]s|[Ii]nvok|[Rr]unn?)(?:e|ing)? |\b(?:with|via|tool|[Tt]hen) )`;
  return new RegExp(`${before}${token}|${token}(?:[(:]| tool\\b)|^\\W*${token}`);
}
