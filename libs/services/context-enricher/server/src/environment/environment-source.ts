import { getCurrentProject } from '@groundwork/config';
import type { Evidence } from '@groundwork/context-enricher/contract';
import { GroundworkError, type HealthCheck } from '@groundwork/contracts';
import { type CallContext, SETTINGS } from '@groundwork/host';
import { Inject, Injectable } from '@nestjs/common';
import type { Source, SourceQuery, SourceResult } from '../research/source';
import type { Settings } from '../settings';
import { Inspector, type Report } from './inspector';
import { createWordPattern, EnvironmentQuery, matchesRow } from './relevance';

const MAX_ROWS_SHOWN = 12;
const CONFIDENCE = { answered: 0.85, partly: 0.45, unmatched: 0.3 };

@Injectable()
export class EnvironmentSource implements Source {
  readonly name = 'environment';

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(Inspector) private readonly inspector: Inspector,
  ) {}

  async query(
    { question: text, root, limit }: SourceQuery,
    { signal }: CallContext,
  ): Promise<SourceResult | undefined> {
    const question = new EnvironmentQuery(text);
    const capabilities = question.isAboutCode
      ? []
      : question.selectCapabilities(this.inspector.enabled, { direct: false });
    const subjects = question.extractSubjects(capabilities);
    // A question with more unrelated subjects than this uses a capability's word only by coincidence.
    if (capabilities.length === 0 || subjects.length > (question.isAboutPresentState ? 3 : 2))
      return undefined;

    const { reports, skipped } = await this.inspector.inspect(capabilities, {
      question,
      project: root,
      signal,
    });
    if (reports.length === 0) {
      if (skipped[0]) throw new GroundworkError(skipped[0]);
      return undefined;
    }
    const containsWord = ({ context, facts }: Report, word: RegExp): boolean =>
      word.test(context) || facts.some((row) => matchesRow(row, word));
    const unmatchedWords = subjects.filter(
      (word) => !reports.some((report) => containsWord(report, createWordPattern(word))),
    );
    if (unmatchedWords.length > 0 && !question.isAboutPresentState) return undefined;

    const countMatches = (report: Report): number =>
      subjects.filter((word) => containsWord(report, createWordPattern(word))).length;
    const best = reports.toSorted(
      (a, b) => countMatches(b) - countMatches(a) || Math.sign(b.total) - Math.sign(a.total),
    );
    // A listing cannot answer "why", and a skipped target may hold the rest of the answer.
    const isPartial =
      question.hasAnyWord(['why']) || (skipped.length > 0 && subjects.length === 0) || best[0]?.total === 0;
    const note = skipped.map(({ message }) => message).join(' ');
    return {
      evidence: best.slice(0, limit).map((report, index) => toEvidence(report, index === 0 ? note : '')),
      confidence: CONFIDENCE[unmatchedWords.length > 0 ? 'unmatched' : isPartial ? 'partly' : 'answered'],
      unmatchedWords,
    };
  }

  /** Reads only the clients' settings, and contacts no engine or cluster. */
  async health(): Promise<HealthCheck[]> {
    const detected = await this.inspector.detect(this.inspector.enabled, {
      project: getCurrentProject(this.settings),
    });
    const targets = detected.flatMap(({ capability, targets }) =>
      targets.map((target) => ({ name: capability.name, target })),
    );
    const usable = targets.filter(({ target }) => !('error' in target));
    const listed = usable.map(({ name, target }) => `${name} (${target.context})`).join(', ');
    return [
      {
        name: this.name,
        status: 'ok',
        detail: listed ? `Can query ${listed}.` : 'No capability was detected.',
      },
      ...targets.flatMap(({ name, target }): HealthCheck[] =>
        'error' in target
          ? [
              {
                name: this.name,
                status: target.isUnlisted ? 'ok' : 'warning',
                detail: `${name}: ${target.error.message}`,
                suggestion: target.error.suggestion,
              },
            ]
          : [],
      ),
    ];
  }
}

function toEvidence(
  { capability, context, probe, path, facts, total, observedAt }: Report,
  skipped: string,
): Evidence {
  const lines = facts.slice(0, MAX_ROWS_SHOWN).map((row) =>
    Object.entries(row)
      .map(([key, value]) => `${key}: ${value}`)
      .join('; '),
  );
  if (total > lines.length) lines.push(`And ${total - lines.length} more, which inspect_environment lists.`);
  return {
    source: 'environment',
    path,
    title: `${capability} ${probe} in ${context}`,
    note: `As of ${observedAt}. ${skipped}`.trim(),
    excerpt: lines.join('\n') || `There are no ${probe}.`,
  };
}
