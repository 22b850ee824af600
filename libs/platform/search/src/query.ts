import { findCorrections } from './corrections';
import { foldText } from './fold';
import type { IndexSnapshot } from './index-snapshot';
import type { TermScores } from './term-scores';
import type { Synonym } from './thesaurus';
import { extractWords, getAdjacentPairs, tokeniseText, toWord, type Word } from './words';

export interface QueryTerm {
  readonly term: string;
  /** 1 for a word of the query, and less for a synonym or a correction. */
  readonly weight: number;
  readonly scores: TermScores;
}

/** Knowledge about query words that the documents do not supply. */
export interface Lexicon {
  getSynonyms(term: string): readonly Synonym[];
  /** Terms that form a question and say little about its topic. */
  readonly framingTerms: ReadonlySet<string>;
  /** In a query with more words than this, an unknown word is more often a real word than a typo. */
  readonly maxTrustedWords: number;
}

const NO_LEXICON: Lexicon = { getSynonyms: () => [], framingTerms: new Set(), maxTrustedWords: 2 };

/** Bounds the work for a query that is a pasted page. */
export const MAX_WORDS = 48;

const JOINED_WEIGHT = 0.3;
const CORRECTION_WEIGHT = 0.5;
const FRAMING_WEIGHT = 0.4;
const SYNONYM_WEIGHT = { same: 0.9, similar: 0.6 };
/** A longer query has enough words without synonyms, and each extra term costs time. */
export const MAX_WORDS_WITH_SYNONYMS = 14;

export function extractQueryWords(text: string): Word[] {
  return [...new Map(extractWords(text).map((word) => [word.term, word])).values()].slice(0, MAX_WORDS);
}

/**
 * The terms to search for. The text is only split into terms and bound as values, so it cannot inject syntax.
 */
export class Query {
  /** The query words that no document contains in any form. */
  readonly unknownWords: string[] = [];
  /** Maps each unknown word to its most likely correction, if it has one. */
  readonly corrections = new Map<string, string>();
  private readonly expansions: QueryTerm[][] = [];
  private readonly inferredTerms = new Map<string, QueryTerm>();

  constructor(
    text: string,
    private readonly index: IndexSnapshot,
    private readonly lexicon: Lexicon = NO_LEXICON,
  ) {
    const words = extractQueryWords(text);
    const inputTerms = new Set(words.map(({ term }) => term));
    for (const term of inputTerms) this.expansions.push(this.expandTerm(term, inputTerms));
    const correctionWeight = Math.min(1, lexicon.maxTrustedWords / words.length);
    for (const word of words) this.addCorrections(word, correctionWeight);

    const tokens = tokeniseText(text).slice(0, MAX_WORDS).map(foldText);
    this.addJoinedPairs(tokens.map((token) => this.corrections.get(token) ?? token));
  }

  /** Each group holds alternative terms for one concept. */
  get groups(): QueryTerm[][] {
    const expandedTerms = new Set(this.expansions.flat().map(({ term }) => term));
    const others = [...this.inferredTerms.values()].filter(({ term }) => !expandedTerms.has(term));
    return [...this.expansions, ...others.map((queryTerm) => [queryTerm])];
  }

  private expandTerm(term: string, inputTerms: ReadonlySet<string>): QueryTerm[] {
    const original = this.createTerm(term, this.lexicon.framingTerms.has(term) ? FRAMING_WEIGHT : 1);
    const synonyms = (inputTerms.size > MAX_WORDS_WITH_SYNONYMS ? [] : this.lexicon.getSynonyms(term))
      .filter((synonym) => !inputTerms.has(synonym.term))
      .map((synonym) =>
        this.createTerm(synonym.term, original.weight * SYNONYM_WEIGHT[synonym.isSame ? 'same' : 'similar']),
      )
      // A rare synonym of a common word must not weigh more than that word.
      .map((expansion) => ({
        ...expansion,
        weight: expansion.weight * Math.min(1, original.scores.idf / expansion.scores.idf),
      }));
    return [original, ...synonyms].filter(({ scores }) => scores.occurrences > 0);
  }

  private addCorrections(word: Word, correctionWeight: number): void {
    if (this.index.getScores(word.term).occurrences === 0) this.unknownWords.push(word.text);
    // A word with synonyms is a real word, so it needs no correction.
    if (this.lexicon.getSynonyms(word.term).length > 0) return;
    for (const { text, term, isMostLikely } of findCorrections(word, this.index)) {
      if (isMostLikely) this.corrections.set(word.text, text);
      this.addInferredTerm(
        this.createTerm(term, isMostLikely ? correctionWeight : correctionWeight * CORRECTION_WEIGHT),
      );
    }
  }

  /** "roll back" should find "rollback", and "on call" should find "on-call". */
  private addJoinedPairs(tokens: readonly string[]): void {
    for (const [first, second] of getAdjacentPairs(tokens)) {
      if (first.length > 1 && second.length > 1)
        this.addInferredTerm(this.createTerm(toWord(first + second).term, JOINED_WEIGHT));
    }
  }

  private createTerm(term: string, weight: number): QueryTerm {
    return { term, weight, scores: this.index.getScores(term) };
  }

  private addInferredTerm(queryTerm: QueryTerm): void {
    const isStronger = queryTerm.weight > (this.inferredTerms.get(queryTerm.term)?.weight ?? 0);
    if (isStronger && queryTerm.scores.occurrences > 0) this.inferredTerms.set(queryTerm.term, queryTerm);
  }
}
