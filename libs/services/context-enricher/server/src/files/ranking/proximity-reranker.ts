import {
  ASCII_CAMEL_BOUNDARY,
  findPassageAtLine,
  foldText,
  getTermPrefix,
  tokeniseText,
} from '@groundwork/search';
import { isGenerated } from '../file-roles';
import { parseDeclaration } from '../outline/declared-name';
import { extractTitle } from '../outline/searchable-file';
import type { SourceText } from '../source-text';
import type { Candidate } from './file-ranking';
import { extractCallee } from './intent';
import type { ParsedQuery } from './parsed-query';

export interface Match extends Candidate {
  readonly source: SourceText;
  /** The line with the highest density of query terms. */
  readonly line: number;
  /** The importance-weighted share of the query in the few lines that end at `line`. */
  readonly proximity: number;
  /** True if the file contains the whole query verbatim, as it does for a pasted message or name. */
  readonly isQuoted: boolean;
}

const RERANKING = { proximity: 0.5, quoted: 1, declared: 1, generated: 0.5, noCall: 0.25, lines: 3 };

/** Matches camelCase and snake_case, which only identifiers use. */
const CODE_NAME = /[a-z][A-Z]|\w_\w/;
const COMMENT = /^\s*(\/[/*]|[*#] )/;
const MAX_QUOTED_WORDS = 40;

/** Reranks a candidate by its text, which shows what the index cannot: which words are close together. */
export class ProximityReranker {
  private readonly stems: readonly { concept: number; similarity: number; stem: string }[];
  private readonly phrase: RegExp;
  private readonly names: ReadonlySet<string>;
  private readonly callee: string | undefined;

  constructor(private readonly question: ParsedQuery) {
    this.stems = question.concepts.flatMap(({ expansions }, concept) =>
      expansions.map(({ term, similarity }) => ({
        concept,
        similarity,
        stem: getTermPrefix(term),
      })),
    );
    const tokens = tokeniseText(question.text).slice(0, MAX_QUOTED_WORDS);
    // The plus of "C++" is the only token character that is special in a regular expression.
    const [first = '', ...rest] = tokens.map((token) => token.replaceAll('+', '\\+'));
    // A gap can also match non-Latin letters, so each word is an atomic group. Otherwise backtracking would
    // be exponential.
    const following = rest.map((word, offset) => `(?=(\\W{1,8}?${word}))\\${offset + 1}`);
    this.phrase = new RegExp(`(?<![a-z])${first}${following.join('')}(?![a-z])`, 'i');
    this.callee = extractCallee(question.text);
    this.names = new Set(tokens.filter((token) => tokens.length === 1 || CODE_NAME.test(token)));
  }

  rerank(candidate: Candidate, source: SourceText): Match {
    if (this.callee !== undefined) return this.rerankForCall(this.callee, candidate, source);
    const quotedLine = candidate.fileCoverage > 0.99 ? this.findQuotedLine(candidate, source) : undefined;
    const isQuoted = quotedLine !== undefined;
    const passage = isQuoted ? findPassageAtLine(candidate.document, quotedLine) : candidate.passage;
    const { startLine = 1, endLine = 1, titleLine } = passage ?? {};
    const { line, proximity } = this.findDensestLine(source.getLines(startLine, endLine));
    const title =
      titleLine === undefined ? undefined : extractTitle(candidate.path, source.getLines(titleLine));
    const isDeclared = title !== undefined && this.names.has(title);
    const score =
      candidate.score *
      (1 + RERANKING.proximity * proximity) *
      (isQuoted ? 1 + RERANKING.quoted : 1) *
      (isDeclared ? 1 + RERANKING.declared : 1) *
      (isGenerated(source.text) ? RERANKING.generated : 1);
    // A declaration that the query names is quoted from its first line.
    const citedLine = isDeclared ? startLine : (quotedLine ?? startLine + line);
    return { ...candidate, passage, score, source, line: citedLine, proximity, isQuoted };
  }

  /** Returns the runner-up passage of a reranked file, if it has one. */
  findRunnerUp(match: Match): Match | undefined {
    const { runnerUp, passage, source } = match;
    if (!runnerUp || this.callee !== undefined || runnerUp.titleLine === passage?.titleLine) return undefined;
    const { line } = this.findDensestLine(source.getLines(runnerUp.startLine, runnerUp.endLine));
    return { ...match, passage: runnerUp, line: runnerUp.startLine + line };
  }

  /**
   * Ranks call sites. The declaration matches the function's name best, but it is not what the query asks
   * for.
   */
  private rerankForCall(callee: string, candidate: Candidate, source: SourceText): Match {
    const { path, document } = candidate;
    for (const { index } of source.text.matchAll(
      new RegExp(`(?<![\\w$])${callee.replaceAll('$', '\\$')} ?\\(`, 'g'),
    )) {
      const line = source.findLine(index);
      const text = source.getLines(line);
      if (COMMENT.test(text) || parseDeclaration(text, false)?.name === callee) continue;
      const passage = findPassageAtLine(document, line);
      const isRecursive =
        passage?.titleLine !== undefined && extractTitle(path, source.getLines(passage.titleLine)) === callee;
      if (isRecursive) continue;
      const score = candidate.score * (1 + RERANKING.quoted);
      return { ...candidate, passage, score, source, line, proximity: 1, isQuoted: false };
    }
    const line = candidate.passage?.startLine ?? 1;
    return {
      ...candidate,
      score: candidate.score * RERANKING.noCall,
      source,
      line,
      proximity: 0,
      isQuoted: false,
    };
  }

  private findQuotedLine({ passage }: Candidate, source: SourceText): number | undefined {
    const inPassage = passage ? source.getLines(passage.startLine, passage.endLine).search(this.phrase) : -1;
    const offset =
      inPassage < 0
        ? source.text.search(this.phrase)
        : source.getLineStart(passage?.startLine ?? 1) + inPassage;
    return offset < 0 ? undefined : source.findLine(offset);
  }

  private findDensestLine(text: string): { line: number; proximity: number } {
    const { concepts } = this.question;
    const spaced = foldText(text.replace(ASCII_CAMEL_BOUNDARY, '$& '));
    const lengths = spaced.split('\n').map(({ length }) => length + 1);
    // For each line and concept: the highest similarity of the concept in that line or the few lines above
    // it.
    const similarities = new Float32Array(lengths.length * concepts.length);
    for (const { concept, similarity, stem } of this.stems) {
      let [line, lineEnd] = [0, lengths[0] ?? 0];
      for (let offset = spaced.indexOf(stem); offset >= 0; offset = spaced.indexOf(stem, offset + 1)) {
        if (/[a-z]/.test(spaced.charAt(offset - 1))) continue;
        while (offset >= lineEnd) lineEnd += lengths[++line] ?? Infinity;
        for (let reached = line; reached < Math.min(line + RERANKING.lines, lengths.length); reached++) {
          const cell = reached * concepts.length + concept;
          similarities[cell] = Math.max(similarities[cell] ?? 0, similarity);
        }
      }
    }
    let best = { line: 0, proximity: 0 };
    for (let line = 0; line < lengths.length; line++) {
      const proximity = this.question.computeCoverage(
        (_, concept) => similarities[line * concepts.length + concept] ?? 0,
      );
      if (proximity > best.proximity) best = { line, proximity };
    }
    return best;
  }
}
