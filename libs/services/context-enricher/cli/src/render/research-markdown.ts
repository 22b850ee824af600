import { defineRenderer, escapeMarkdown, formatMarkdownList } from '@groundwork/commands';
import { type Evidence, formatCitation, research } from '@groundwork/context-enricher/contract';
import { formatAnswerMetadata, formatAnswerWarnings } from './research';

export const researchMarkdownRenderer = defineRenderer(research, (answer, terminal, { question }) => {
  const { summary, evidence, nextSteps } = answer;
  const blocks = [
    `# ${escapeMarkdown(question)}`,
    escapeMarkdown(summary),
    formatMarkdownList([...formatAnswerMetadata(answer), ...formatAnswerWarnings(answer)]),
    ...(evidence.length > 0 ? ['## Evidence', ...evidence.map(formatEvidenceSection)] : []),
    ...(nextSteps.length > 0 ? ['## Next steps', formatMarkdownList(nextSteps)] : []),
  ];
  terminal.print(blocks.join('\n\n'));
});

function formatEvidenceSection(evidence: Evidence): string {
  const { source, path = '', title, note, excerpt } = evidence;
  const heading = [formatCitation(evidence) ?? source, title].filter(Boolean).join(' · ');
  const maxBacktickCount = Math.max(2, ...(excerpt.match(/`+/g) ?? []).map(({ length }) => length));
  const fence = '`'.repeat(maxBacktickCount + 1);
  const language = /\.(\w+)$/.exec(path)?.[1] ?? 'text';
  const blocks = [
    `### ${escapeMarkdown(heading)}`,
    note && escapeMarkdown(note),
    `${fence}${language}\n${excerpt}\n${fence}`,
  ];
  return blocks.filter(Boolean).join('\n\n');
}
