import { GroundworkError } from '@groundwork/contracts';
import type { DiscoveryRecord } from '@groundwork/discovery-enricher/contract';

/** Applies to `company` and `industry`, because search providers accept only short queries. */
const MAX_NAME_LENGTH = 120;
/** Shorter n-grams match by chance. */
const NGRAM_WORD_COUNT = 6;

/** Rejects a change that makes a discovery too large, or that copies Work IQ's findings into it. */
export function validateContent(
  before: DiscoveryRecord,
  after: DiscoveryRecord,
  maxCharacters: number,
): void {
  for (const field of ['company', 'industry'] as const) {
    if ((after[field]?.length ?? 0) <= MAX_NAME_LENGTH) continue;
    throw new GroundworkError({
      code: 'VALIDATION_ERROR',
      message: `${field}: the value is over ${MAX_NAME_LENGTH} characters.`,
      suggestion: 'Pass only the name, and put the rest in description.',
    });
  }
  const [oldTexts, newTexts] = [collectTexts(before), collectTexts(after)];
  if (newTexts.join('').length > Math.max(maxCharacters, oldTexts.join('').length)) {
    throw new GroundworkError({
      code: 'TOO_LARGE',
      message: `The discovery would be over the limit of ${maxCharacters.toLocaleString('en')} characters.`,
      suggestion: 'Shorten it, or raise discovery.characters in config.yaml.',
    });
  }
  const quote = findWorkIqQuote(before, oldTexts, newTexts);
  if (quote === undefined) return;
  throw new GroundworkError({
    code: 'FORBIDDEN',
    message: "The new text repeats Work IQ's findings, which must not reach a PoC's files or repository.",
    suggestion: 'Write it without the people, addresses and passages that Work IQ named.',
  });
}

function collectTexts(record: DiscoveryRecord): string[] {
  const { company, industry, description, challenges, constraints, successMeasures, ideas, choice, plan } =
    record;
  return [
    [company, industry, description, choice?.reason],
    [challenges, constraints, successMeasures],
    ideas.map((idea) => [idea.title, idea.description]),
    Object.values(plan ?? {}),
  ]
    .flat(2)
    .filter((text) => text !== undefined);
}

/** Finds a passage of `newTexts` that is in Work IQ's answers, but not in its questions or in `oldTexts`. */
function findWorkIqQuote(
  { enrichment }: DiscoveryRecord,
  oldTexts: string[],
  newTexts: string[],
): string | undefined {
  const findings = Object.values(enrichment.workiq ?? {});
  if (findings.length === 0) return undefined;
  const findingPassages = new Set(findings.flatMap(({ answer }) => extractPassages(answer)));
  const allowedPassages = new Set(
    [...oldTexts, ...findings.map(({ question }) => question)].flatMap(extractPassages),
  );
  return newTexts
    .flatMap(extractPassages)
    .find((passage) => findingPassages.has(passage) && !allowedPassages.has(passage));
}

/**
 * Returns the word n-grams, e-mail addresses and URLs of `text`. Each Chinese or Japanese character counts as
 * a word.
 */
function extractPassages(text: string): string[] {
  const normalized = text.normalize('NFKC').toLowerCase();
  const words = normalized.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const ngrams = words
    .slice(NGRAM_WORD_COUNT - 1)
    .map((_, index) => words.slice(index, index + NGRAM_WORD_COUNT).join(' '));
  const addresses = normalized
    .split(/[\s<>()[\]"'`*,;]+/)
    .filter((word) => /\w@\w.*\.\w|^https?:\/\/./.test(word.slice(0, 300)));
  return [...ngrams, ...addresses.map((address) => address.replace(/^mailto:|[.:!?]$/g, ''))];
}
