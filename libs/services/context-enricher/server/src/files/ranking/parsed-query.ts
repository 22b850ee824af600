import {
  extractIdentifierTerms,
  extractQueryWords,
  extractWords,
  findCorrections,
  foldText,
  getAdjacentPairs,
  type IndexSnapshot,
  MAX_WORDS,
  MAX_WORDS_WITH_SYNONYMS,
  type QueryTerm,
  tokeniseText,
  toWord,
  type Word,
} from '@groundwork/search';
import { extractPaths, normalisePath } from '../../decisions/named-files';
import { getSynonyms } from './synonyms';

/** A term that a file may use for a word of the query. */
interface TermExpansion extends QueryTerm {
  /** From 0 to 1: the likelihood that the term means the same as the word. */
  readonly similarity: number;
}

/** A word of the query, with its expansions. */
export interface Concept {
  readonly word: Word;
  readonly expansions: readonly TermExpansion[];
  /** How strongly the word discriminates between files. */
  readonly importance: number;
  /** True if no file contains the word itself. */
  readonly isUnknown: boolean;
  /**
   * True if the word is written like an identifier ("OAuth", "503"), so that relevant code almost certainly
   * contains it.
   */
  readonly isName: boolean;
}

const SIMILARITY = {
  same: 0.9,
  similar: 0.6,
  slip: 0.9,
  guess: 0.4,
  joined: 0.3,
  framing: 0.3,
};

/** Words that form a question about code and are not expected in the code that answers it. */
const FRAMING = new Set(
  extractWords(`actually always based certain code come currently decide decided define done end every exactly file find function get give
  go going handle happen implement inside keep later let like live located logic look made make many mean need never one out over
  part per place put really responsible set several show still take tell thing try turn two up us use used using via want way work`).map(
    ({ term }) => term,
  ),
);

/** The terms to search for. The text is only split into terms, so it cannot inject syntax. */
export class ParsedQuery {
  readonly concepts: readonly Concept[];
  /** Adjacent words that a file contains as one identifier: "keep alive" as `keepAlive`. */
  readonly joined: readonly QueryTerm[];
  private readonly paths: readonly string[];

  constructor(
    readonly text: string,
    private readonly index: IndexSnapshot,
  ) {
    const words = extractQueryWords(text);
    // A bare file name in a sentence, as in "where is hosts.conf parsed?", asks for the code that handles
    // such a file.
    this.paths = extractPaths(text)
      .filter((path) => path.includes('/') || !/\s/.test(text))
      .map((path) => `/${normalisePath(path)}`);
    const input = new Set(words.map(({ term }) => term));
    const names = extractIdentifierTerms(text);
    this.concepts = words
      .map((word) => ({ ...this.createConcept(word, input), isName: names.has(word.term) }))
      // The parts of "real-time" are concepts already, and only code would join them.
      .filter(({ word, isUnknown }) => !(word.isCompound && isUnknown && text.includes('-')));

    const pairs = getAdjacentPairs(tokeniseText(text).slice(0, MAX_WORDS).map(foldText)).filter((pair) =>
      pair.every(({ length }) => length > 1),
    );
    const terms = pairs
      .flatMap(([first, second]) => [first + second, toWord(first).term + second])
      .map((joined) => toWord(joined).term);
    this.joined = [...new Set(terms)]
      .filter((term) => !input.has(term))
      .map((term) => ({ term, weight: SIMILARITY.joined, scores: index.getScores(term) }))
      .filter(({ scores }) => scores.occurrences > 0);
  }

  /** The expansions of the most important concept that occurs in any file. */
  get keyExpansions(): readonly QueryTerm[] {
    const matched = this.concepts.filter(({ expansions }) => expansions.length > 0);
    return matched.sort((a, b) => b.importance - a.importance)[0]?.expansions ?? [];
  }

  get hasPaths(): boolean {
    return this.paths.length > 0;
  }

  /** Whether the query contains the path of `file`, or a suffix of it. */
  requestsFile(file: string): boolean {
    return this.paths.some((path) => `/${file}`.endsWith(path));
  }

  /** Returns the importance-weighted mean of `getMatch`, which gives a value from 0 to 1 for each concept. */
  computeCoverage(getMatch: (concept: Concept, index: number) => number): number {
    let [covered, total] = [0, 0];
    this.concepts.forEach((concept, index) => {
      total += concept.importance;
      covered += concept.importance * getMatch(concept, index);
    });
    return covered / total;
  }

  private createConcept(word: Word, input: ReadonlySet<string>): Omit<Concept, 'isName'> {
    const wordScores = this.index.getScores(word.term);
    const isFraming = FRAMING.has(word.term);
    const others = new Map<string, number>();
    const synonyms = input.size > MAX_WORDS_WITH_SYNONYMS ? [] : getSynonyms(word.term);
    for (const { term, isSame } of synonyms) {
      if (isSame || !isFraming) others.set(term, isSame ? SIMILARITY.same : SIMILARITY.similar);
    }
    // A word with synonyms is a real word, so it needs no correction.
    for (const correction of synonyms.length > 0 || isFraming ? [] : findCorrections(word, this.index)) {
      if (!others.has(correction.term))
        others.set(
          correction.term,
          correction.isMostLikely && isTypingError(word.text, correction.text)
            ? SIMILARITY.slip
            : SIMILARITY.guess,
        );
    }

    const found = [[word.term, 1] as const, ...[...others].filter(([term]) => !input.has(term))]
      .map(([term, similarity]) => ({ term, similarity, scores: this.index.getScores(term) }))
      .filter(({ scores }) => scores.occurrences > 0);
    const equivalents = found.filter(({ similarity }) => similarity >= SIMILARITY.same);
    const idf = Math.min(
      wordScores.idf,
      ...(wordScores.occurrences > 0 ? [] : equivalents.map(({ scores }) => scores.idf)),
    );
    const share = isFraming ? SIMILARITY.framing : 1;
    return {
      word,
      importance: share * idf,
      isUnknown: wordScores.occurrences === 0,
      // A rare synonym of a common word must not weigh more than that word.
      expansions: found.map((expansion) => ({
        ...expansion,
        weight: share * expansion.similarity * Math.min(1, idf / expansion.scores.idf),
      })),
    };
  }
}

/**
 * Transposed, omitted and doubled letters are typing errors. A substituted letter more often makes another
 * real word.
 */
function isTypingError(input: string, corrected: string): boolean {
  const sortLetters = (word: string): string => Array.from(word).sort().join('');
  const collapseRepeats = (word: string): string => word.replace(/(.)\1/g, '$1');
  return (
    sortLetters(input) === sortLetters(corrected) ||
    collapseRepeats(input) === collapseRepeats(corrected) ||
    (input.length >= 5 && corrected.length === input.length + 1 && corrected.startsWith(input.charAt(0)))
  );
}
