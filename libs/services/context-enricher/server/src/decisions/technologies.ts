const NAME = /(?<![\p{L}\p{N}./_-])\p{Lu}[\p{L}\p{N}]{1,30}(?:\.js|\+\+|#)?(?![\p{L}\p{N}_/]|\.\p{L})/gu;
/** Words that are capitalised in any record, whatever its subject. */
const NOT_TECHNOLOGIES =
  /^(ADRs?|APIs?|URLs?|IDs?|UI|PRs?|OK|TODO|TB[CD]|README|AND|OR|NOT|MUST|SHOULD|MAY|Good|Bad|Neutral|Option|January|February|March|April|May|June|July|August|September|October|November|December)$/;
const MAX_TECHNOLOGIES = 12;

/**
 * Extracts proper names from `choices`, the text of the decision and its options. A word is a name if it is
 * spelt like one (`PostgreSQL`, `Next.js`), or if the record capitalises it mid-sentence and never writes it
 * in lower case.
 */
export function extractTechnologies(choices: string, prose: readonly string[]): string[] {
  const sentences = removeCode(prose.filter((line) => !/^\s*(#|\|)/.test(line)).join('\n'));
  const lowercaseWords = new Set(sentences.match(/(?<![\p{L}./-])\p{Ll}+/gu));
  const withinSentences = new Set(
    sentences.match(/(?<=(?<!\p{L})\p{Ll}{1,30},? )\p{Lu}[\p{L}\p{N}]+(?![\p{L}\p{N}]| \p{Lu}\p{Ll})/gu),
  );
  const names = [...new Set(removeCode(choices).match(NAME))].filter(
    (name) =>
      !NOT_TECHNOLOGIES.test(name) &&
      (/.[\p{Lu}.+#]/u.test(name) || (withinSentences.has(name) && !lowercaseWords.has(name.toLowerCase()))),
  );
  const all = new Set(names);
  return names.filter((name) => !all.has(`${name}.js`)).slice(0, MAX_TECHNOLOGIES);
}

function removeCode(text: string): string {
  return text.replace(/`[^`\n]*`|\]\([^()\n]*\)|https?:\S+/g, ' ');
}
