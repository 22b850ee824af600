export type { Corpus, Passage, Searchable } from './corpus';
export { findCorrections } from './corrections';
export { foldText } from './fold';
export { getIndexLocation } from './index-location';
export type { IndexSnapshot } from './index-snapshot';
export { extractQueryWords, type Lexicon, MAX_WORDS, MAX_WORDS_WITH_SYNONYMS, type QueryTerm } from './query';
export type { Hit } from './ranking';
export { ScoreAccumulator } from './score-accumulator';
export { type Ranking, SearchIndex } from './search-index';
export { findPassageAtLine, type IndexedDocument, type SegmentDocument } from './segment';
export { STOP_WORDS } from './stop-words';
export { TermLocator } from './term-locator';
export { computeIdf, type Scoring } from './term-scores';
export { type Synonym, Thesaurus } from './thesaurus';
export {
  ASCII_CAMEL_BOUNDARY,
  extractIdentifierTerms,
  extractWords,
  getAdjacentPairs,
  getTermPrefix,
  tokeniseText,
  toWord,
  type Word,
} from './words';
