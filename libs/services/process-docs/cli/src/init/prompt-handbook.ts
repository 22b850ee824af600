import { intro, isCancel, multiselect, outro } from '@clack/prompts';
import { toPrintable } from '@groundwork/commands';
import { GroundworkError } from '@groundwork/contracts';
import type { HandbookChoice } from '@groundwork/process-docs/contract';
import type { Candidate, DocumentKind } from './find-handbook';

const PROMPT_MESSAGES: Record<DocumentKind, string> = {
  processes: "Which directories hold the team's procedures?",
  checklists: 'Which directories or files are its checklists?',
};
const output = process.stderr;

export async function promptHandbook(
  project: string,
  candidates: readonly Candidate[],
  proposal: HandbookChoice,
): Promise<HandbookChoice> {
  intro(`The handbook of ${toPrintable(project)}`, { output });
  const processes = await promptPaths('processes', candidates, proposal.processes);
  const checklists = await promptPaths('checklists', candidates, proposal.checklists);
  outro('Your choice is kept outside the checkout.', { output });
  return { processes, checklists };
}

async function promptPaths(
  kind: DocumentKind,
  candidates: readonly Candidate[],
  proposed: string[] = [],
): Promise<string[]> {
  const labels = new Map(proposed.map((directory) => [directory, directory]));
  for (const { folder: directory, documents } of candidates.filter((candidate) => candidate.kind === kind)) {
    const name = directory === '.' ? 'The whole project' : directory;
    labels.set(directory, `${name} (${documents} ${documents === 1 ? 'document' : 'documents'})`);
  }
  if (labels.size === 0) return [];
  const selection = await multiselect({
    message: PROMPT_MESSAGES[kind],
    options: [...labels].map(([value, label]) => ({ value, label: toPrintable(label) })),
    initialValues: proposed,
    required: false,
    output,
  });
  if (!isCancel(selection)) return selection;
  throw new GroundworkError({
    code: 'CANCELLED',
    message: 'init was cancelled. Nothing was changed.',
    suggestion: 'To use a directory that was not offered, name it with --processes or --checklists.',
  });
}
