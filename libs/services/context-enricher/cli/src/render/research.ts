import { defineRenderer, highlightMatches, type Terminal } from '@groundwork/commands';
import {
  type Evidence,
  formatCitation,
  research,
  type ResearchAnswer,
} from '@groundwork/context-enricher/contract';

export const researchRenderer = defineRenderer(research, (answer, terminal, { question }) => {
  const { bold, dim, yellow } = terminal.colours;
  const footer = [
    ...formatAnswerMetadata(answer).map(dim),
    ...formatAnswerWarnings(answer).map(yellow),
    ...answer.nextSteps.map((step) => `${dim('Next:')} ${step}`),
  ];
  const evidence = answer.evidence.map((item) => formatEvidence(item, question, terminal));
  terminal.print([bold(answer.summary), ...evidence, footer.join('\n')].join('\n\n'));
});

export function formatAnswerMetadata({
  confidence,
  sources,
  filesAnalysed,
  unmatchedWords,
}: ResearchAnswer): string[] {
  const sourceSummaries = sources
    .filter(({ status }) => status === 'answered')
    .map((item) => `${item.name} ${item.confidence.toFixed(2)} in ${Math.ceil(item.durationMs)} ms`);
  const files = `${filesAnalysed.toLocaleString('en')} file${filesAnalysed === 1 ? '' : 's'}`;
  return [
    `Confidence ${confidence.toFixed(2)} (${sourceSummaries.join(', ')}). ${files} analysed.`,
    ...(unmatchedWords.length > 0 ? [`Nothing matched: ${unmatchedWords.join(', ')}.`] : []),
  ];
}

export function formatAnswerWarnings({ sources }: ResearchAnswer): string[] {
  return sources.flatMap(({ name, error }) =>
    error ? [`${name} failed: ${error.message} ${error.suggestion}`] : [],
  );
}

function formatEvidence(evidence: Evidence, question: string, { colours }: Terminal): string {
  const { bold, cyan, dim, yellow } = colours;
  const { source, title, note, excerpt, startLine, endLine = 0 } = evidence;
  const lines = excerpt.split('\n');
  const heading = [cyan(formatCitation(evidence) ?? source), title && bold(title), note && yellow(note)];
  const isNumbered = startLine !== undefined && endLine === startLine + lines.length - 1;
  const body = lines.map((line, index) => {
    const gutter = isNumbered ? `${dim(String(startLine + index).padStart(String(endLine).length))}  ` : '';
    return `  ${gutter}${highlightMatches(line, question, bold)}`.trimEnd();
  });
  return [heading.filter(Boolean).join('  '), ...body].join('\n');
}
