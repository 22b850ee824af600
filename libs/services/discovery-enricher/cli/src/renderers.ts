import { defineRenderer, formatTable, type Renderer, type Terminal } from '@groundwork/commands';
import {
  type ChangedDiscovery,
  deleteDiscovery,
  type Discovery,
  enrichDiscovery,
  getDiscovery,
  listDiscoveries,
  planPoc,
  type SkippedSource,
  startDiscovery,
  TOPIC_TITLES,
  updateDiscovery,
  WebTopic,
  WorkIqTopic,
} from '@groundwork/discovery-enricher/contract';

const NEXT_COMMANDS: Readonly<Record<Discovery['stage'], (discovery: ChangedDiscovery) => string>> = {
  described: ({ id }) => `discovery enrich ${id}, or groundwork discovery plan ${id}`,
  enriched: ({ id }) => `discovery plan ${id}`,
  ideated: ({ id }) => `discovery plan ${id} --choice <rank> --reason <why>`,
  chosen: ({ id }) => `discovery resume ${id}, or groundwork discovery plan ${id} --plan <json>`,
  planned: ({ id }) =>
    `project create <name> --discovery ${id}, or with a model: groundwork project run <name> --discovery ${id}`,
  scaffolded: ({ project }) => `project status ${project?.name ?? ''}`,
};

export function getNextCommand(discovery: ChangedDiscovery & Partial<Pick<Discovery, 'skipped'>>): string {
  const { stage, skipped = [] } = discovery;
  const wasEnrichmentAttempted = stage === 'described' && skipped.length > 0;
  return `Next: groundwork ${NEXT_COMMANDS[wasEnrichmentAttempted ? 'enriched' : stage](discovery)}`;
}

export function formatSkipReason({ source, topic, message, suggestion }: SkippedSource): string {
  const label = topic ? TOPIC_TITLES[topic] : { web: 'The web', workiq: 'Work IQ' }[source];
  return `${label} was skipped: ${message} ${suggestion}`;
}

export function formatIdeasTable(ideas: Discovery['ideas'], terminal: Terminal): string {
  const rows = ideas.map(({ title, score, feasibility, businessValue, humanValue }, index) =>
    [index + 1, score.toFixed(1), feasibility, businessValue, humanValue, title].map(String),
  );
  return formatTable(['RANK', 'SCORE', 'FEASIBILITY', 'BUSINESS', 'HUMAN', 'IDEA'], rows, terminal);
}

function formatSection(title: string, items: readonly string[], { colours }: Terminal): string {
  const lines = items.map((item) => `- ${item.replaceAll('\n', '\n  ')}`);
  return items.length > 0 ? [colours.bold(title), ...lines].join('\n') : '';
}

function formatProblem(discovery: ChangedDiscovery, terminal: Terminal): string[] {
  const { id, company, industry, description, challenges, constraints, successMeasures } = discovery;
  return [
    `${terminal.colours.bold(id)}: ${company}${industry ? ` (${industry})` : ''}\n${description}`,
    formatSection('Challenges', challenges, terminal),
    formatSection('Constraints', constraints, terminal),
    formatSection('Success measures', successMeasures, terminal),
  ];
}

export function formatFindings({ enrichment: { web, workiq } }: Discovery, terminal: Terminal): string[] {
  const pages = WebTopic.options.map((topic) => {
    const items = web?.[topic]?.map(({ title, url }) => `${title}\n${terminal.colours.cyan(url)}`) ?? [];
    return formatSection(
      TOPIC_TITLES[topic],
      web?.[topic]?.length === 0 ? ['Nothing new was found.'] : items,
      terminal,
    );
  });
  const answers = WorkIqTopic.options.map((topic) =>
    formatSection(`${TOPIC_TITLES[topic]} (Work IQ)`, [workiq?.[topic]?.answer ?? []].flat(), terminal),
  );
  return [...pages, ...answers].filter(Boolean);
}

export function formatPlan({ plan }: ChangedDiscovery, terminal: Terminal): string[] {
  if (!plan) return [];
  return [
    `${terminal.colours.bold(`Plan: ${plan.title}`)}\n${plan.architectureNotes}`.trim(),
    formatSection('Milestones', plan.milestones, terminal),
    formatSection('Dependencies', plan.dependencies, terminal),
    formatSection('Acceptance criteria', plan.acceptanceCriteria, terminal),
  ].filter(Boolean);
}

function formatDecision(discovery: ChangedDiscovery, terminal: Terminal): string[] {
  const { ideas, choice } = discovery;
  return [
    ideas.length > 0 ? formatIdeasTable(ideas, terminal) : '',
    choice ? `${terminal.colours.bold(`Chosen: ${choice.title}`)}\n${choice.reason}` : '',
    ...formatPlan(discovery, terminal),
  ];
}

function formatNotes({ id, consent, skipped, workIqJob }: Discovery): string[] {
  const resume = `To resume: groundwork discovery enrich ${id} --sources workiq`;
  return [
    ...(consent ? [`${consent.by} consented to Work IQ at ${consent.at}.`] : []),
    ...skipped.map(formatSkipReason),
    ...(workIqJob
      ? [workIqJob === 'running' ? 'Work IQ is still answering.' : `Work IQ was interrupted. ${resume}`]
      : []),
  ];
}

function printDiscovery(
  discovery: ChangedDiscovery,
  paragraphs: readonly string[],
  terminal: Terminal,
  notes: readonly string[] = [],
): void {
  const text = paragraphs.filter(Boolean).join('\n\n');
  if (text) terminal.print(text);
  terminal.printNote([...(text ? [''] : []), ...notes, getNextCommand(discovery)].join('\n'));
}

export const discoveryRenderers: readonly Renderer[] = [
  defineRenderer(startDiscovery, (discovery, terminal) => {
    terminal.print(discovery.id);
    printDiscovery(discovery, [], terminal);
  }),
  defineRenderer(updateDiscovery, (discovery, terminal, { withdrawConsent }) => {
    const notes = withdrawConsent ? ["Consent is withdrawn, and Work IQ's findings are deleted."] : [];
    printDiscovery(discovery, formatProblem(discovery, terminal), terminal, notes);
  }),
  defineRenderer(enrichDiscovery, (discovery, terminal) =>
    printDiscovery(discovery, formatFindings(discovery, terminal), terminal, formatNotes(discovery)),
  ),
  defineRenderer(planPoc, (discovery, terminal) =>
    printDiscovery(discovery, formatDecision(discovery, terminal), terminal),
  ),
  defineRenderer(getDiscovery, (discovery, terminal) => {
    const paragraphs = [formatProblem, formatFindings, formatDecision].flatMap((format) =>
      format(discovery, terminal),
    );
    printDiscovery(discovery, paragraphs, terminal, formatNotes(discovery));
  }),
  defineRenderer(listDiscoveries, ({ discoveries }, terminal) => {
    const rows = discoveries.map(({ id, stage, updatedAt, company }) => [
      id,
      stage,
      updatedAt.slice(0, 10),
      company,
    ]);
    if (rows.length > 0) terminal.print(formatTable(['ID', 'STAGE', 'UPDATED', 'COMPANY'], rows, terminal));
    else terminal.printNote('There are no discoveries yet. To start one: groundwork discovery start');
  }),
  defineRenderer(deleteDiscovery, ({ id }, terminal) => terminal.print(`Deleted ${id}.`)),
];
