import { type IndexSnapshot, type Passage, ScoreAccumulator, type SegmentDocument } from '@groundwork/search';
import { getFileRole, type Role } from '../file-roles';
import { getRoleWeights } from './intent';
import type { Concept, ParsedQuery } from './parsed-query';

export interface Candidate {
  readonly path: string;
  readonly document: SegmentDocument;
  readonly score: number;
  /** The weight of the file's role for this query. */
  readonly roleWeight: number;
  /** True if the query contains the file's path. */
  readonly isRequested: boolean;
  /** Undefined if only the file's name matched. */
  readonly passage: Passage | undefined;
  /** Another declaration or section that also covers the whole query and scores nearly as high. */
  readonly runnerUp: Passage | undefined;
  /** The importance-weighted shares of the query that the passage and the whole file contain. */
  readonly passageCoverage: number;
  readonly fileCoverage: number;
  /** True if the query has an identifier that the file lacks. */
  readonly lacksName: boolean;
}

type ShortlistEntry = Pick<Candidate, 'path' | 'document' | 'score' | 'roleWeight' | 'isRequested'> & {
  readonly documentIndex: number;
};

const WEIGHTS = { passage: 1.5, passageCoverage: 1 };
const PASSAGES_COMPARED = 4;
const RUNNER_UP = { share: 0.8, passageCoverage: 0.99 };
const SHORTLIST_SIZE = 40;
/**
 * Each band's threshold is `step` times the previous one. The final band covers everything under `last` times
 * the highest.
 */
const BAND = { step: 0.85, last: 0.05 };

const roleCache = new WeakMap<object, Role>();

/** Ranks the files of one snapshot, using only the index. */
export class FileRanking {
  private readonly accumulator: ScoreAccumulator;
  /** The upper bound of each file's score. */
  private readonly upperBounds: Float32Array;

  constructor(readonly snapshot: IndexSnapshot) {
    this.accumulator = new ScoreAccumulator(snapshot.contents);
    this.upperBounds = new Float32Array(snapshot.contents.documents.length);
  }

  /** Returns up to `count` candidates, highest score first. */
  findCandidates(query: ParsedQuery, count: number): Candidate[] {
    this.accumulator.score([
      ...query.concepts.map(({ expansions }) => expansions),
      ...query.joined.map((term) => [term]),
    ]);
    return this.createShortlist(query, Math.max(count, SHORTLIST_SIZE))
      .map((entry) => this.toCandidate(query, entry))
      .sort(compareByScore)
      .slice(0, count);
  }

  /** Scores files in bands of descending upper bound, until no remaining file can enter the shortlist. */
  private createShortlist(query: ParsedQuery, count: number): ShortlistEntry[] {
    const { accumulator, upperBounds } = this;
    const { documents } = this.snapshot.contents;
    const roleWeights = getRoleWeights(query.text);
    const highest = this.computeUpperBounds(query);
    const best: ShortlistEntry[] = [];
    let minScore = 0;
    for (let threshold = highest; threshold > minScore;) {
      threshold = threshold < highest * BAND.last ? 0 : threshold * BAND.step;
      for (const index of takeAbove(upperBounds, Math.max(threshold, minScore))) {
        const document = documents[index];
        if (!document) continue;
        const role = roleCache.get(document) ?? getFileRole(document.key);
        roleCache.set(document, role);
        const roleWeight = roleWeights[role];
        const isRequested = query.requestsFile(document.key);
        if (
          !isRequested &&
          roleWeight * this.combineScores(index, accumulator.passageUpperBounds[index]) < minScore
        )
          continue;
        const score =
          roleWeight * this.combineScores(index, accumulator.findBestPassages(index, 1)[0]?.score);
        if (isRequested || score >= minScore)
          best.push({ documentIndex: index, document, path: document.key, roleWeight, isRequested, score });
      }
      best.sort(compareByScore).splice(count);
      minScore = best[count - 1]?.score ?? 0;
    }
    return best;
  }

  /**
   * Returns the highest upper bound. A requested file is assigned that bound, so that it is in the first
   * band.
   */
  private computeUpperBounds(query: ParsedQuery): number {
    const { upperBounds } = this;
    const { passageUpperBounds } = this.accumulator;
    let highest = 0;
    for (let index = 0; index < upperBounds.length; index++) {
      const upperBound = this.combineScores(index, passageUpperBounds[index]);
      upperBounds[index] = upperBound;
      if (upperBound > highest) highest = upperBound;
    }
    if (!query.hasPaths) return highest;
    this.snapshot.contents.documents.forEach(({ key }, index) => {
      if (upperBounds[index] && query.requestsFile(key)) upperBounds[index] = highest;
    });
    return highest;
  }

  private combineScores(index: number, passageScore = 0): number {
    return (this.accumulator.documentScores[index] ?? 0) + WEIGHTS.passage * passageScore;
  }

  private toCandidate(
    query: ParsedQuery,
    { documentIndex: index, document, path, roleWeight, isRequested }: ShortlistEntry,
  ): Candidate {
    const fileCoverage = query.computeCoverage((concept) => getMaxSimilarity(concept, 'documents', index));
    const lacksName = query.concepts.some(
      (concept) => concept.isName && getMaxSimilarity(concept, 'documents', index) === 0,
    );
    const [best, ...others] = this.accumulator
      .findBestPassages(index, PASSAGES_COMPARED)
      .map(({ row, score: passageScore }) => {
        const passageCoverage = query.computeCoverage((concept) =>
          getMaxSimilarity(concept, 'passages', row),
        );
        const passage = this.snapshot.contents.getPassage(index, row);
        return {
          passage,
          passageCoverage,
          passageScore,
          fit: passageScore * (1 + WEIGHTS.passageCoverage * passageCoverage),
        };
      })
      .sort((a, b) => b.fit - a.fit);
    const {
      passage,
      passageCoverage: passageCoverage = 0,
      passageScore: passageScore = 0,
      fit = 0,
    } = best ?? {};
    const runnerUp = others.find(
      (other) =>
        other.passageCoverage > RUNNER_UP.passageCoverage &&
        other.fit >= fit * RUNNER_UP.share &&
        other.passage?.titleLine !== passage?.titleLine,
    );
    const score =
      roleWeight * this.combineScores(index, passageScore) * (1 + WEIGHTS.passageCoverage * passageCoverage);
    return {
      path,
      document,
      score,
      roleWeight,
      isRequested,
      passage,
      runnerUp: runnerUp?.passage,
      passageCoverage,
      fileCoverage,
      lacksName,
    };
  }
}

type Ranked = Pick<Candidate, 'score' | 'path' | 'isRequested'>;

export function compareByScore(a: Ranked, b: Ranked): number {
  return Number(b.isRequested) - Number(a.isRequested) || b.score - a.score || (a.path < b.path ? -1 : 1);
}

/** Returns the indexes of the values above the threshold, and sets those values to 0. */
function takeAbove(values: Float32Array, threshold: number): number[] {
  const indexes: number[] = [];
  for (let index = 0; index < values.length; index++) {
    if ((values[index] ?? 0) <= threshold) continue;
    indexes.push(index);
    values[index] = 0;
  }
  return indexes;
}

function getMaxSimilarity({ expansions }: Concept, kind: 'documents' | 'passages', index: number): number {
  return expansions.reduce(
    (maxSimilarity, { similarity, scores }) =>
      similarity > maxSimilarity && scores[kind].getScore(index) > 0 ? similarity : maxSimilarity,
    0,
  );
}
