import type { IndexSnapshot } from './index-snapshot';
import { isSpellable } from './vocabulary';
import { extractWords, type Word } from './words';

export interface Correction extends Word {
  /** True for the most frequent correction of a word that no document contains. */
  readonly isMostLikely: boolean;
}

const MAX_CORRECTIONS = 3;
/**
 * A word with at most this many occurrences and at least this many letters may be a typo in a document too.
 */
const POSSIBLE_TYPO = { occurrences: 2, letters: 7 };

/**
 * Returns corrections for a word that the index lacks: a typo, an abbreviation, or two concatenated words.
 */
export function findCorrections({ text: input, term }: Word, index: IndexSnapshot): Correction[] {
  const countOccurrences = (candidate: string): number => index.getScores(candidate).occurrences;
  const occurrences = countOccurrences(term);
  const isUnknown = occurrences === 0;
  const isPossibleTypo = occurrences <= POSSIBLE_TYPO.occurrences && input.length >= POSSIBLE_TYPO.letters;
  if (!isSpellable(input) || !(isUnknown || isPossibleTypo)) return [];

  const { vocabulary } = index;
  const corrections = takeDistinctWords(vocabulary.findCorrections(input, isUnknown ? 2 : 1))
    .filter((word) => countOccurrences(word.term) > occurrences * POSSIBLE_TYPO.occurrences)
    .sort((a, b) => countOccurrences(b.term) - countOccurrences(a.term))
    .map((word, rank) => ({ ...word, isMostLikely: isUnknown && rank === 0 }));
  if (!isUnknown) return corrections;

  const halves = corrections.length === 0 ? vocabulary.splitCompound(input) : [];
  const alternatives = takeDistinctWords([...halves, ...vocabulary.findCompletions(input)]);
  return [...corrections, ...alternatives.map((word) => ({ ...word, isMostLikely: false }))];
}

function takeDistinctWords(texts: readonly string[]): Word[] {
  const words = new Map<string, Word>();
  for (const word of texts.flatMap(extractWords)) if (!words.has(word.term)) words.set(word.term, word);
  return [...words.values()].slice(0, MAX_CORRECTIONS);
}
