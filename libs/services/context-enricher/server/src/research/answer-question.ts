import {
  DEFAULT_EVIDENCE_COUNT,
  type Evidence,
  type ResearchAnswer,
} from '@groundwork/context-enricher/contract';
import { getResultBytes, GroundworkError } from '@groundwork/contracts';
import type { CallContext } from '@groundwork/host';
import { foldText } from '@groundwork/search';
import { truncateText } from '@groundwork/text';
import type { Settings } from '../settings';
import { combineConfidences } from './confidence';
import { fitEvidence } from './fit-evidence';
import { classifyIntent } from './intent';
import { getNextSteps, type WebFallbackState } from './next-steps';
import { orderEvidence, type SourceResults } from './order-evidence';
import { createSkippedOutcome, querySource, type SourceOutcome } from './query-source';
import { QuestionWords } from './question-words';
import type { Source, SourceQuery } from './source';
import { createSummary, describeFailure } from './summary';

export interface Request extends SourceQuery {
  readonly confidenceThreshold?: number;
  readonly webSearch?: boolean;
}

/** The deadlines of the local sources and of the web, as fractions of `limits.querySeconds`. */
const DEADLINES = { local: 0.7, web: 0.95 };
/** The overhead of the envelope, which occurs twice, and of the JSON-RPC message. */
const FRAME_BYTES = 500;
const UNMATCHED_LIMITS = { words: 10, characters: 40 };
const MAX_ERROR_CHARACTERS = 200;

export async function answerQuestion(
  { confidenceThreshold, webSearch, ...query }: Request,
  sources: readonly Source[],
  { research, limits }: Pick<Settings, 'research' | 'limits'>,
  context: CallContext,
): Promise<ResearchAnswer> {
  const threshold = confidenceThreshold ?? research.confidenceThreshold;
  const web = getWebFallbackState(research.webFallback, webSearch);
  const started = performance.now();
  const queryWithDeadline = (source: Source, deadline: number): Promise<SourceOutcome> =>
    querySource(source, query, context, started + deadline * limits.querySeconds * 1000 - performance.now());
  const getConfidence = (outcomes: readonly SourceOutcome[]): number =>
    combineConfidences(
      outcomes.map(({ report }) => report),
      threshold,
    );

  const outcomes = await Promise.all(
    sources.filter(({ name }) => name !== 'web').map((source) => queryWithDeadline(source, DEADLINES.local)),
  );
  throwIfAllFailed(outcomes);
  // A failed source may hold the answer, so no field may imply that the project lacks it.
  const failures = outcomes.map(truncateReport).filter(({ error }) => error);
  const isComplete = failures.length === 0;
  const isAnswered = getConfidence(outcomes) >= threshold;
  const webSource = !isAnswered && web === 'allowed' && sources.find(({ name }) => name === 'web');
  outcomes.push(webSource ? await queryWithDeadline(webSource, DEADLINES.web) : createSkippedOutcome('web'));

  const results: SourceResults = Object.fromEntries(
    outcomes.flatMap(({ report, result }) => (result ? [[report.name, result]] : [])),
  );
  const words = new QuestionWords(query.question);
  const intent = classifyIntent(query.question);
  const ordered = orderEvidence(results, intent, query.limit);
  const commonFields = {
    needsWebSearch: isComplete && !isAnswered && !results.web,
    unmatchedWords: isComplete ? findUnmatchedWords(results) : [],
    sources: outcomes.map(truncateReport),
    filesAnalysed: Math.max(0, ...Object.values(results).map(({ filesAnalysed = 0 }) => filesAnalysed)),
  };
  const confidence = getConfidence(outcomes);
  const createAnswer = (evidence: Evidence[]): ResearchAnswer => {
    const answer = isAnswered ? selectAnswer(evidence, results, threshold) : undefined;
    const nextSteps = getNextSteps({ ...commonFields, evidence }, answer, intent, web);
    return {
      summary: createSummary(evidence, answer, words, failures),
      confidence,
      evidence,
      ...commonFields,
      nextSteps,
    };
  };
  const bytes = research.answerBytes * Math.max(1, query.limit / DEFAULT_EVIDENCE_COUNT) - FRAME_BYTES;
  return fitAnswer(bytes, ordered, words, createAnswer);
}

function getWebFallbackState(isOnInSettings: boolean, webSearch: boolean | undefined): WebFallbackState {
  if (webSearch === false) return 'off for this call';
  return isOnInSettings ? 'allowed' : 'off in settings';
}

/** "Nothing matches" would be false when nothing could be searched. */
function throwIfAllFailed(outcomes: readonly SourceOutcome[]): void {
  const failure = outcomes.find(({ report }) => report.error)?.report;
  if (failure?.error && !outcomes.some(({ result }) => result))
    throw new GroundworkError({ ...failure.error, message: describeFailure(failure) });
}

/**
 * A decision may rank first because the question asks why, while the confidence comes from another source.
 */
function selectAnswer(
  evidence: readonly Evidence[],
  results: SourceResults,
  threshold: number,
): Evidence | undefined {
  const confident = Object.values(results).filter(({ confidence }) => confidence >= threshold);
  const isBacked = ({ source, path }: Evidence): boolean =>
    confident.some(
      (result) => result === results[source] || (path !== undefined && result.evidence[0]?.path === path),
    );
  return evidence.find(isBacked) ?? evidence[0];
}

/**
 * The summary quotes the trimmed evidence, so its size is known only afterwards and may require another trim.
 */
function fitAnswer(
  bytes: number,
  evidence: Evidence[],
  words: QuestionWords,
  createAnswer: (evidence: Evidence[]) => ResearchAnswer,
): ResearchAnswer {
  let answer = createAnswer(evidence);
  let evidenceBytes = Infinity;
  for (
    let size = getResultBytes(answer);
    size > bytes && answer.evidence.length > 0;
    size = getResultBytes(answer)
  ) {
    evidenceBytes = Math.min(evidenceBytes, getResultBytes(answer.evidence)) - (size - bytes);
    answer = createAnswer(fitEvidence(evidence, evidenceBytes, words));
  }
  return answer;
}

/**
 * Returns the words that both the files and the graph lack, and that the environment's evidence does not
 * contain.
 */
function findUnmatchedWords({ files, graph, environment }: SourceResults): string[] {
  const [first = [], ...others] = [files, graph, environment].flatMap((result) =>
    result?.unmatchedWords ? [result.unmatchedWords] : [],
  );
  const environmentText = foldText(
    environment?.evidence.map(({ title = '', excerpt }) => `${title} ${excerpt}`).join(' ') ?? '',
  );
  return first
    .filter((word) => others.every((words) => words.includes(word)) && !environmentText.includes(word))
    .slice(0, UNMATCHED_LIMITS.words)
    .map((word) => truncateText(word, UNMATCHED_LIMITS.characters));
}

function truncateReport({ report }: SourceOutcome): SourceOutcome['report'] {
  const { error } = report;
  if (!error) return report;
  const message = truncateText(error.message, MAX_ERROR_CHARACTERS);
  const suggestion = truncateText(error.suggestion, MAX_ERROR_CHARACTERS);
  return { ...report, error: { code: error.code, message, suggestion } };
}
