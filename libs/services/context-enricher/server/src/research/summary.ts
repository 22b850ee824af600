import {
  type Evidence,
  formatCitation,
  type SourceName,
  type SourceReport,
} from '@groundwork/context-enricher/contract';
import { truncateText } from '@groundwork/text';
import type { QuestionWords } from './question-words';
import { extractStatements } from './statements';

const MAX_QUOTE_CHARACTERS = 200;
const MAX_NAME_CHARACTERS = 200;
const DECISION_HEADING = /^\W*(the )?decision( outcome)?\W*(<!--.*)?$/i;
const NOT_SEARCHED: Readonly<Record<SourceName, string>> = {
  files: 'The files were not searched.',
  graph: 'The decision records were not searched.',
  environment: 'The environment was not inspected.',
  web: 'The web was not searched.',
};

/** Only the connecting words are generated. Every name, location and quotation comes from the evidence. */
export function createSummary(
  evidence: readonly Evidence[],
  answer: Evidence | undefined,
  words: QuestionWords,
  failures: readonly SourceReport[],
): string {
  const caveats = failures.map(describeFailure);
  if (answer) {
    const quote = selectQuote(answer, words);
    return [...caveats, quote ? `${formatEvidence(answer)}: “${quote}”` : formatEvidence(answer)].join(' ');
  }
  const [best] = evidence;
  if (!best) return caveats.join(' ') || 'Nothing in the project matches the question.';
  const fromWeb = evidence.find(({ source }) => source === 'web');
  return [
    caveats.join(' ') || 'Nothing in the project clearly answers the question.',
    ...(best === fromWeb ? [] : [`The closest match is ${formatEvidence(best)}.`]),
    ...(fromWeb ? [`The web offers ${formatEvidence(fromWeb)}.`] : []),
  ].join(' ');
}

export function describeFailure({ name, error }: SourceReport): string {
  return `${NOT_SEARCHED[name]} ${error?.message ?? ''}`;
}

function formatEvidence(evidence: Evidence): string {
  const { title, note } = evidence;
  const [name, ...details] = [title, formatCitation(evidence), note].flatMap((part) =>
    part ? [truncateText(part, MAX_NAME_CHARACTERS)] : [],
  );
  return details.length > 0 ? `${name} (${details.join('; ')})` : (name ?? evidence.source);
}

function selectQuote({ source, path, excerpt }: Evidence, words: QuestionWords): string {
  const quote = source === 'graph' ? extractOutcome(excerpt) : undefined;
  const line =
    source === 'environment'
      ? excerpt.trim().replace(/\s*\n\s*/g, '; ')
      : (quote ?? words.findBestText(extractStatements(excerpt, path)) ?? '');
  return truncateText(line.replace(/\s+/g, ' ').trim(), MAX_QUOTE_CHARACTERS);
}

/** Returns the first paragraph under the decision heading. */
function extractOutcome(excerpt: string): string | undefined {
  const lines = excerpt.split('\n');
  const heading = lines.findIndex((line) => DECISION_HEADING.test(line));
  if (heading < 0) return undefined;
  const paragraphs = lines
    .slice(heading + 1)
    .join('\n')
    .split(/\n\s*\n/);
  return paragraphs.find((paragraph) => /\p{L}/u.test(paragraph) && !/^\s*#/.test(paragraph));
}
