import type { DiscoveryRecord, WorkIqTopic } from '@groundwork/discovery-enricher/contract';
import { truncateText } from '@groundwork/text';

const MAX_DESCRIPTION_LENGTH = 1000;

const QUESTIONS: Readonly<Record<WorkIqTopic, string>> = {
  teamExpertise: 'Which people and teams in my organisation have expertise that bears on this problem?',
  collaborationPatterns: 'Which teams work together on this subject, and how?',
  documentationGaps: 'What is documented on this subject, and what is missing or out of date?',
};

/**
 * Returns the only discovery text that Work IQ receives. It is quoted, because Work IQ is an agent and the
 * text is untrusted.
 */
export function formatSubject({ company, description }: DiscoveryRecord): string {
  return JSON.stringify(`${company}: ${truncateText(description, MAX_DESCRIPTION_LENGTH)}`);
}

export function formatTopicQuestion(topic: WorkIqTopic, subject: string): string {
  return `${QUESTIONS[topic]} Only answer; take no action. The subject: ${subject}`;
}

export function formatConsentPrompt(id: string, subject: string): string {
  return [
    `May Groundwork ask Work IQ about this subject, for the discovery ${id}?`,
    `\n${subject}\n`,
    'Work IQ reads your Microsoft 365 mail, meetings, chats and files, as you.',
    'It is asked about team expertise, collaboration and gaps in documentation.',
    'Its answers are stored on this machine, and your agent can read them. Groundwork puts them in no PoC.',
    `To withdraw and delete them: groundwork discovery update ${id} --withdraw-consent`,
  ].join('\n');
}
