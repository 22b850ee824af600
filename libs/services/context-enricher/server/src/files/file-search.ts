import { hash } from 'node:crypto';
import type { Progress } from '@groundwork/calls';
import { type Corpus, getIndexLocation, type Scoring, SearchIndex, TermLocator } from '@groundwork/search';
import type { SourceResult } from '../research/source';
import { toEvidence } from './excerpt';
import { maskSource } from './mask-source';
import { EMPTY_SEARCHABLE, toSearchable } from './outline/searchable-file';
import { computeConfidence } from './ranking/confidence';
import { compareByScore, FileRanking } from './ranking/file-ranking';
import { ParsedQuery } from './ranking/parsed-query';
import { ProximityReranker } from './ranking/proximity-reranker';
import { readSourceFile } from './source-file';
import { SourceText } from './source-text';
import type { FileVersions, ProjectSettings } from './tree/project-tree';

/** Increment this when the splitting or naming of passages changes. It is part of the index's name. */
const OUTLINE_FORMAT = 3;

const SCORING: Scoring = {
  fields: { title: 1.5, group: 0.5, summary: 0, outline: 0.6 },
  passageTitle: 0.7,
  idfUnit: 'passages',
  saturation: { row: 1.2, body: 4 },
  lengthPenalty: { row: 0.5, body: 0.75 },
};

/**
 * At least this many files are read for any `limit`, so that a lower limit changes neither the order nor the
 * confidence.
 */
const MIN_FILES_READ = 12;
/**
 * The confidence refers to the top files, so the best file's runner-up passage is inserted after this many.
 */
const FILES_BEFORE_RUNNER_UP = 5;

/** Finds the passages that answer a question, and estimates the probability that they do. */
export class FileSearch {
  private readonly index: SearchIndex;
  /**
   * Maps a path to the hash of its text if that text had no secret. Hashing is faster than scanning again.
   */
  private readonly secretFreeHashes = new Map<string, string>();
  private corpus?: Corpus;
  private ranking?: FileRanking;

  constructor(
    private readonly settings: ProjectSettings,
    private readonly report: (progress: Progress) => void,
  ) {
    const { root, limits } = settings;
    const location = getIndexLocation(settings, 'files', [OUTLINE_FORMAT, root, limits.sourceFileBytes]);
    this.index = new SearchIndex(location, { scoring: SCORING, sourceDirectory: root });
  }

  discard(): Promise<void> {
    return this.index.discard();
  }

  search(files: FileVersions, text: string, limit: number): Promise<SourceResult> {
    return this.index.withSnapshot(this.getCorpus(files), (snapshot) => {
      if (this.ranking?.snapshot !== snapshot) this.ranking = new FileRanking(snapshot);
      const query = new ParsedQuery(text, snapshot);
      const reranker = new ProximityReranker(query);
      const matches = this.ranking
        .findCandidates(query, Math.max(limit, MIN_FILES_READ))
        .flatMap((candidate) => {
          const source = this.readCandidate(candidate.path);
          return source ? [reranker.rerank(candidate, source)] : [];
        })
        .sort(compareByScore);
      const runnerUp = matches[0] && reranker.findRunnerUp(matches[0]);
      const cited = runnerUp ? matches.toSpliced(FILES_BEFORE_RUNNER_UP, 0, runnerUp) : matches;
      const locator = new TermLocator(query.keyExpansions);
      const { textDocumentCount, passageCount } = snapshot.contents;
      return {
        evidence: cited.slice(0, limit).map((match) => toEvidence(match, locator)),
        confidence: computeConfidence(query, matches, passageCount),
        unmatchedWords: query.concepts.filter(({ isUnknown }) => isUnknown).map(({ word }) => word.text),
        filesAnalysed: textDocumentCount,
      };
    });
  }

  private getCorpus(versions: FileVersions): Corpus {
    if (this.corpus?.versions === versions) return this.corpus;
    return (this.corpus = {
      versions,
      read: (file) => {
        const { text } = readSourceFile(this.settings, file);
        return text === undefined
          ? EMPTY_SEARCHABLE
          : toSearchable(file, new SourceText(maskSource(text, file)));
      },
      onProgress: (progress, total) =>
        this.report({ progress, total, message: "Indexing the project's files" }),
    });
  }

  /** Ranking sees only masked text, as the index does, so that no score depends on a secret. */
  private readCandidate(file: string): SourceText | undefined {
    const { text } = readSourceFile(this.settings, file);
    if (text === undefined) return undefined;
    const digest = hash('sha256', text);
    const masked = this.secretFreeHashes.get(file) === digest ? text : maskSource(text, file);
    if (masked === text) this.secretFreeHashes.set(file, digest);
    return new SourceText(masked);
  }
}
