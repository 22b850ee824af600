import { computeIdf } from '@groundwork/search';
import type { ParsedQuery } from './parsed-query';
import type { Match } from './proximity-reranker';

/**
 * Coefficients for the log odds that one of the top five files is correct, from a logistic regression on
 * labelled questions, rounded. Strength dominates: an incidental mention can contain every word, but only a
 * relevant file also has them in its names.
 */
const LOG_ODDS = { base: -6.5, strength: 3.8, coverage: 2.3, unknown: -1.7, lacksName: -0.4, size: -0.43 };
/**
 * Subtracted from the log odds. False confidence costs more than false doubt, and the fit is less exact for
 * other projects.
 */
const LOG_ODDS_MARGIN = 0.6;
const REQUESTED_FILE_CONFIDENCE = 0.9;
/** A match on words alone is never certain. */
const MAX_CONFIDENCE = 0.99;
const TOP_FILE_COUNT = 5;
/**
 * A query of one or two common words cannot score high, so its score is normalised by its own total
 * importance.
 */
const SHORT_QUERY_RATIO = 0.75;
/**
 * A smaller project lacks many common words, so an unknown word means less there. A larger one has more
 * chance matches.
 */
const PASSAGES = { fullVocabulary: 1000, max: 50_000 };

/** Returns a value from 0 to 1 that depends only on the query and the files, never on earlier queries. */
export function computeConfidence(
  query: ParsedQuery,
  matches: readonly Match[],
  passageCount: number,
): number {
  const [best] = matches;
  if (!best) return 0;
  if (best.isRequested && !matches[1]?.isRequested) return REQUESTED_FILE_CONFIDENCE;
  const { concepts } = query;
  const importances = concepts.map(({ importance }) => importance);
  const totalImportance = importances.reduce((sum, importance) => sum + importance, 0);
  // The unit is the IDF of a term that occurs in one passage, which makes projects of any size comparable.
  const strength =
    best.score / Math.min(computeIdf(1, Math.max(1, passageCount)), totalImportance / SHORT_QUERY_RATIO);
  const coverage = Math.max(
    ...matches
      .slice(0, TOP_FILE_COUNT)
      .map(
        ({ fileCoverage, passageCoverage, roleWeight }) => (fileCoverage + passageCoverage * roleWeight) / 2,
      ),
  );
  const unmatchedImportances = concepts.map(
    ({ importance, expansions }) =>
      importance * (1 - Math.max(0, ...expansions.map(({ similarity: closeness }) => closeness))),
  );
  const breadth = Math.min(1, Math.log(1 + passageCount) / Math.log(PASSAGES.fullVocabulary));
  const size = Math.min(Math.max(passageCount, PASSAGES.fullVocabulary), PASSAGES.max);
  const logOdds =
    LOG_ODDS.base +
    LOG_ODDS.strength * Math.log(strength) +
    LOG_ODDS.coverage * coverage +
    LOG_ODDS.unknown * (Math.max(...unmatchedImportances) / Math.max(...importances)) * breadth +
    LOG_ODDS.lacksName * Number(best.lacksName) +
    LOG_ODDS.size * Math.log(size);
  return MAX_CONFIDENCE / (1 + Math.exp(LOG_ODDS_MARGIN - logOdds));
}
