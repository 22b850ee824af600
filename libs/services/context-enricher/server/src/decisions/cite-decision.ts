import type { Evidence } from '@groundwork/context-enricher/contract';
import type { DecisionGraph } from './decision-graph';
import type { DecisionRecord } from './decision-record';
import type { Section } from './record-text';

/**
 * The context holds the reasons, so it is quoted with the decision if both together fit in this many
 * characters.
 */
const MAX_CHARACTERS_WITH_CONTEXT = 900;
const MAX_EXCERPT_LINES = 60;
const MAX_LISTED_RECORDS = 2;

export function citeDecision(graph: DecisionGraph, record: DecisionRecord, passage?: Section): Evidence {
  const { markdown } = record.text;
  const { startLine, endLine } = passage ?? getOutcomeSection(record);
  const excerpt = markdown.text(startLine, Math.min(endLine, startLine + MAX_EXCERPT_LINES - 1)).trimEnd();
  return {
    source: 'graph',
    path: record.path,
    startLine,
    endLine: startLine + excerpt.split('\n').length - 1,
    title: record.title,
    note: formatDecisionNote(graph, record),
    excerpt,
  };
}

/** Returns the record's status and date, and the records that supersede or amend it. */
export function formatDecisionNote(graph: DecisionGraph, record: DecisionRecord): string | undefined {
  const replacements = graph.getReplacements(record);
  if (replacements.length > 0) return `superseded by ${formatPaths(replacements)}`;
  const status = graph.getStatus(record);
  const amendments = graph.getRelated(record, 'amendedBy');
  const parts = [
    status === 'unknown' ? undefined : status,
    record.date,
    amendments.length > 0 ? `amended by ${formatPaths(amendments)}` : undefined,
  ];
  return parts.filter(Boolean).join(', ') || undefined;
}

function getOutcomeSection({ context, decision, text: { markdown } }: DecisionRecord): Section {
  if (!decision)
    return { startLine: context?.startLine ?? markdown.bodyLine, endLine: markdown.lines.length };
  const startLine = Math.min(decision.startLine, context?.startLine ?? Infinity);
  const isShort = markdown.text(startLine, decision.endLine).length <= MAX_CHARACTERS_WITH_CONTEXT;
  return isShort ? { startLine, endLine: decision.endLine } : decision;
}

function formatPaths(records: readonly DecisionRecord[]): string {
  const paths = records.slice(0, MAX_LISTED_RECORDS).map(({ path }) => path);
  return [...paths, ...(records.length > MAX_LISTED_RECORDS ? ['others'] : [])].join(' and ');
}
