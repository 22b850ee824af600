import { escapeMarkdown, formatMarkdownList } from '@groundwork/commands';
import {
  type DiscoveryRecord,
  IDEA_WEIGHTS,
  TOPIC_TITLES,
  WebTopic,
  WorkIqTopic,
} from '@groundwork/discovery-enricher/contract';
import type { ProjectStatus } from '@groundwork/poc-runner/contract';
import { formatSkipReason } from '../renderers';
import { formatIdeaChart } from './idea-chart';

/** Formats a discovery as a self-contained markdown report. */
export function formatReport(record: DiscoveryRecord, poc?: ProjectStatus): string {
  const { id, company, industry, updatedAt, description } = record;
  const blocks = [
    `# Discovery: ${escapeMarkdown(company)}`,
    escapeMarkdown([industry, id, `updated ${formatDate(updatedAt)}`].filter(Boolean).join(' · ')),
    ...formatSection('## The problem', [
      formatProse(description),
      ...formatSection('### Challenges', [formatMarkdownList(record.challenges)]),
      ...formatSection('### Constraints', [formatMarkdownList(record.constraints)]),
      ...formatSection('### Success measures', [formatMarkdownList(record.successMeasures)]),
    ]),
    ...formatSection('## Findings', formatFindings(record)),
    ...formatSection('## Ideas', formatIdeas(record)),
    ...formatPlan(record),
    ...formatPocResults(record, poc),
  ];
  return `${blocks.join('\n\n')}\n`;
}

function formatFindings({
  enrichment: { web, workiq },
  enrichedAt,
  sourcesUsed,
  skipped,
  consent,
}: DiscoveryRecord): string[] {
  const pages = WebTopic.options.flatMap((topic) => {
    const items = web?.[topic]?.map(
      ({ title, url, snippet }) =>
        `- ${formatLink(title || url, url)}${snippet && `: ${escapeMarkdown(snippet)}`}`,
    );
    return formatSection(`### ${TOPIC_TITLES[topic]}`, [items?.join('\n') ?? '']);
  });
  const answers = WorkIqTopic.options.flatMap((topic) =>
    formatSection(`### ${TOPIC_TITLES[topic]} (Work IQ, confidential)`, [
      formatProse(workiq?.[topic]?.answer ?? ''),
    ]),
  );
  const notes = [
    enrichedAt && `Gathered on ${formatDate(enrichedAt)}.`,
    consent && workiq && `${consent.by} consented to Work IQ on ${formatDate(consent.at)}.`,
    sourcesUsed.includes('workiq') && !workiq && "Work IQ's findings are left out of this copy.",
  ];
  return [
    escapeMarkdown(notes.filter(Boolean).join(' ')),
    ...pages,
    ...answers,
    ...formatSection('### Not gathered', [formatMarkdownList(skipped.map(formatSkipReason))]),
  ];
}

function formatIdeas({ ideas: rankedIdeas, choice }: DiscoveryRecord): string[] {
  if (rankedIdeas.length === 0) return [];
  const { feasibility, businessValue, humanValue } = IDEA_WEIGHTS;
  const rows = rankedIdeas.map((idea, index) => [
    index + 1,
    `**${escapeMarkdown(idea.title)}**${idea.description && `: ${escapeMarkdown(idea.description)}`}`,
    idea.feasibility,
    idea.businessValue,
    idea.humanValue,
    idea.score.toFixed(1),
  ]);
  return [
    formatMarkdownTable(['Rank', 'Idea', 'Feasibility', 'Business value', 'Human value', 'Score'], rows),
    `Each is scored from 1 to 10. Feasibility counts ${feasibility}%, business value ${businessValue}% and human value ${humanValue}%.`,
    `\`\`\`mermaid\n${formatIdeaChart(rankedIdeas)}\n\`\`\``,
    ...(choice
      ? formatSection(`### Chosen: ${escapeMarkdown(choice.title)}`, [formatProse(choice.reason)])
      : []),
  ];
}

function formatPlan({ plan: planned }: DiscoveryRecord): string[] {
  if (!planned) return [];
  return [
    `## Plan: ${escapeMarkdown(planned.title)}`,
    ...formatSection('### Milestones', [
      planned.milestones.map((milestone, index) => `${index + 1}. ${escapeMarkdown(milestone)}`).join('\n'),
    ]),
    ...formatSection('### Architecture', [formatProse(planned.architectureNotes)]),
    ...formatSection('### Dependencies', [formatMarkdownList(planned.dependencies)]),
    ...formatSection('### Acceptance criteria', [formatMarkdownList(planned.acceptanceCriteria)]),
  ];
}

function formatPocResults({ project }: DiscoveryRecord, poc: ProjectStatus | undefined): string[] {
  if (!project) return [];
  const heading = `## Proof of concept: ${escapeMarkdown(project.name)}`;
  if (!poc) return [heading, 'Its results could not be read.'];
  const { status, tests, run, repository, deployment, iterations } = poc;
  const summaryLines = [
    `Tests: ${status}${tests ? `, ${tests.passed} of ${tests.total} passed` : ''}`,
    run &&
      `Run: ${escapeMarkdown([run.status, run.reason?.replaceAll('_', ' ')].filter(Boolean).join(': '))}`,
    repository && `Repository: ${formatLink(repository.url, repository.url)}`,
    deployment && `Deployment: ${formatLink(deployment.url, deployment.url)}`,
  ];
  const rows = iterations.map(({ number, passed, failed, summary }) => [
    number,
    passed,
    failed,
    escapeMarkdown(summary),
  ]);
  return formatSection(heading, [
    summaryLines.flatMap((line) => (line ? `- ${line}` : [])).join('\n'),
    rows.length > 0 ? formatMarkdownTable(['Iteration', 'Passed', 'Failed', 'Change'], rows) : '',
    ...formatSection('### Failing tests', [
      formatMarkdownList(tests?.failures.map(({ name }) => name) ?? []),
    ]),
  ]);
}

/** Returns an empty array if every block is empty. */
function formatSection(heading: string, blocks: readonly string[]): string[] {
  const nonEmptyBlocks = blocks.filter(Boolean);
  return nonEmptyBlocks.length > 0 ? [heading, ...nonEmptyBlocks] : [];
}

/** Preserves paragraphs and bullets, and removes or escapes all other markup. */
function formatProse(text: string): string {
  const formatLine = (line: string): string => {
    const [, bullet, rest = ''] = /^([-*•] +)?(?:#{1,6} +)?(.*)$/s.exec(line.trim()) ?? [];
    return `${bullet ? '- ' : ''}${escapeMarkdown(rest.replace(/\*\*([^*]+)\*\*/g, '$1')).replace(/^=/, '\\=')}`;
  };
  return text.split('\n').map(formatLine).join('\n').trim();
}

function formatLink(text: string, url: string): string {
  if (!/^https?:\/\//i.test(url)) return escapeMarkdown(text);
  return `[${escapeMarkdown(text)}](<${url.replace(/[\s<>\\]/g, encodeURIComponent)}>)`;
}

function formatMarkdownTable(
  headings: readonly string[],
  rows: readonly (readonly (string | number)[])[],
): string {
  return [headings, headings.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function formatDate(time: string): string {
  return time.slice(0, 10);
}
