import type { Evidence, SourceName } from '@groundwork/context-enricher/contract';
import type { HealthCheck } from '@groundwork/contracts';
import type { CallContext } from '@groundwork/host';

export interface SourceQuery {
  readonly question: string;
  /** The project's real path. */
  readonly root: string;
  /** The directory of decision records, relative to the project, if the caller or the settings name one. */
  readonly adrDirectory?: string;
  /** The maximum number of evidence items to return. */
  readonly limit: number;
}

export interface SourceResult {
  /** Most relevant first. */
  readonly evidence: readonly Evidence[];
  /** From 0 to 1: the probability that the evidence answers the question. */
  readonly confidence: number;
  /** The question's words that this source does not contain. */
  readonly unmatchedWords?: readonly string[];
  readonly filesAnalysed?: number;
  /** Returns the status of the decision record at `path`, for evidence that another source cites. */
  readonly getDecisionStatus?: (path: string) => DecisionStatus | undefined;
}

export interface DecisionStatus {
  readonly note?: string;
  /** The current decisions that supersede the record. */
  readonly successors: readonly Evidence[];
}

/** A source of evidence for research. */
export interface Source {
  readonly name: SourceName;
  /** Returns undefined if the question is not relevant to this source. */
  query(query: SourceQuery, context: CallContext): Promise<SourceResult | undefined>;
  health(): Promise<HealthCheck[]>;
}

/** The injection token for the list of every `Source`. */
export const SOURCES = Symbol('Sources');
