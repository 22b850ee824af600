import { extractIdentifierTerms, extractWords, toWord } from '@groundwork/search';
import { classifyIntent } from '../research/intent';
import type { DecisionStatus, SourceQuery, SourceResult } from '../research/source';
import { citeDecision, formatDecisionNote } from './cite-decision';
import type { DecisionGraph } from './decision-graph';
import type { DecisionRecord } from './decision-record';
import type { DecisionSearch, Match } from './decision-search';
import { extractPaths, normalisePath } from './named-files';
import { isRetired, isUndecided } from './status';

/** A record can cover a topic without saying where or how it is implemented. */
const INTENT_WEIGHTS = { why: 1, open: 0.9, where: 0.55 };
/** A match on words alone is never certain. */
const MAX_CONFIDENCE = 0.95;
/** Another record is cited only if its fit is at least this share of the best fit. */
const RUNNER_UP_RATIO = 0.7;
/** A question with a name that is in no record is about something else, even if its other words match. */
const UNKNOWN_NAME_WEIGHT = 0.7;
const MIN_FIT = 0.15;
const ASKS_WHAT_GOVERNS = /\b(govern\w*|appl(y|ies)|cover\w*|affect\w*|decisions?|adrs?|rules?)\b/i;

export async function queryDecisions(
  graph: DecisionGraph,
  search: DecisionSearch,
  { question, limit }: Pick<SourceQuery, 'question' | 'limit'>,
): Promise<SourceResult> {
  const { matches, unknownWords } = await search.find(graph, question);
  const explicitMatches = findExplicitMatches(graph, question);
  const minFit = Math.max(MIN_FIT, RUNNER_UP_RATIO * (matches[0]?.fit ?? 0));
  const chosen = explicitMatches ?? matches.filter(({ fit }) => fit >= minFit);

  const cited = new Map<DecisionRecord, Match>();
  for (const match of chosen) {
    const toMatches = (records: DecisionRecord[]): Match[] =>
      records.map((record) => ({ record, fit: match.fit }));
    const amendments = graph
      .getRelated(match.record, 'amendedBy')
      .filter(({ status }) => !isRetired(status) && !isUndecided(status));
    for (const citation of [
      ...toMatches(graph.getReplacements(match.record)),
      match,
      ...toMatches(amendments),
    ])
      if (!cited.has(citation.record)) cited.set(citation.record, citation);
  }
  const names = extractIdentifierTerms(question);
  const lacksName = unknownWords.some((word) => names.has(toWord(word).term));
  const weight = explicitMatches
    ? 1
    : INTENT_WEIGHTS[classifyIntent(question)] * (lacksName ? UNKNOWN_NAME_WEIGHT : 1);
  return {
    evidence: [...cited.values()]
      .slice(0, limit)
      .map(({ record, passage }) => citeDecision(graph, record, passage)),
    confidence: MAX_CONFIDENCE * (chosen[0]?.fit ?? 0) * weight,
    unmatchedWords: explicitMatches?.length ? [] : unknownWords,
    filesAnalysed: graph.records.length,
    getDecisionStatus: (path) => getDecisionStatus(graph, path),
  };
}

/**
 * Returns the records that `question` requests by number or by a governed file, or undefined if it does
 * neither.
 */
function findExplicitMatches(graph: DecisionGraph, question: string): Match[] | undefined {
  const numbers = [...question.matchAll(/\badr[\s#_-]{0,3}(\d{1,8})\b/gi)].map(([, digits]) =>
    Number(digits),
  );
  const numbered = numbers.flatMap((number) => graph.findByNumber(number));
  if (numbered.length > 0) return numbered.map((record) => ({ record, fit: 1 }));

  const asksWhatGoverns = ASKS_WHAT_GOVERNS.test(question);
  if (!asksWhatGoverns && classifyIntent(question) !== 'why') return undefined;
  const files = extractPaths(`\`${question.replaceAll('`', ' ')}\``);
  const rest = files.reduce((text, file) => text.replace(file, ' '), question);
  // "Why does src/a.ts retry?" is about retries, which a record that names the file may not cover.
  const hasOtherSubject = extractWords(rest).length > (asksWhatGoverns ? 3 : 1);
  if (files.length === 0 || hasOtherSubject) return undefined;
  const matches = files
    .flatMap((file) => [...graph.findGoverning(normalisePath(file))])
    .map(([record, fit]) => ({ record, fit }));
  // A record that only shares words with a path does not govern it, so an empty list is a valid result.
  return matches.length > 0 || asksWhatGoverns ? matches : undefined;
}

function getDecisionStatus(graph: DecisionGraph, path: string): DecisionStatus | undefined {
  const record = graph.byPath.get(path);
  if (!record) return undefined;
  const successors = graph.getReplacements(record).map((successor) => citeDecision(graph, successor));
  return { note: formatDecisionNote(graph, record), successors };
}
