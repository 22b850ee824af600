import { cancel, intro, log, outro } from '@clack/prompts';
import {
  callToolOrThrow,
  canPromptUser,
  type CommandContext,
  EXIT_CODES,
  toPrintable,
} from '@groundwork/commands';
import { GroundworkError } from '@groundwork/contracts';
import { type Discovery, getDiscovery, startDiscovery } from '@groundwork/discovery-enricher/contract';
import type { Problem } from '../import/notes';
import { getNextCommand } from '../renderers';
import { PROMPT_OUTPUT, promptName, promptParagraphs } from './prompts';
import { STEPS } from './steps';

export async function startInterview(context: CommandContext, initialInput: Problem): Promise<void> {
  requireTerminal(
    context,
    'Give both --company and --description, or use "groundwork discovery import <file>".',
  );
  intro('A new discovery. Ctrl-C leaves it, and you can resume later.', { output: PROMPT_OUTPUT });
  const id = await runUntilCancelled(
    'Nothing was saved: a discovery needs a company and a problem.',
    async () => {
      for (let { company, description } = initialInput; ;) {
        company = await promptName('Which company is it for?', company);
        description = await promptParagraphs('What is its problem?', description);
        const started = await callToolOrThrow(context, startDiscovery, {
          ...initialInput,
          company,
          description,
        }).catch(printRecoverableError);
        if (started) return started.id;
      }
    },
  );
  if (id === undefined) return;
  log.success(`Saved as ${id}. So is each answer from here on.`, { output: PROMPT_OUTPUT });
  await runSteps(context, await callToolOrThrow(context, getDiscovery, { id }), 0, false);
}

/** Resumes after the last completed step, so that skipped steps are not repeated. */
export async function resumeInterview(context: CommandContext, id: string): Promise<void> {
  requireTerminal(context, 'Use "groundwork discovery update", "enrich" and "plan", which take flags.');
  const discovery = await callToolOrThrow(context, getDiscovery, { id });
  intro(toPrintable(`The discovery for ${discovery.company}, from where it was left.`), {
    output: PROMPT_OUTPUT,
  });
  const lastAnsweredIndex = STEPS.findLastIndex((step) => step.isAnswered(discovery));
  const repeatFirstStep = STEPS[lastAnsweredIndex]?.isList === true;
  await runSteps(
    context,
    discovery,
    repeatFirstStep ? lastAnsweredIndex : lastAnsweredIndex + 1,
    repeatFirstStep,
  );
}

async function runSteps(
  context: CommandContext,
  initialDiscovery: Discovery,
  startIndex: number,
  repeatFirstStep: boolean,
): Promise<void> {
  const { id } = initialDiscovery;
  const finished = await runUntilCancelled(`Saved. To go on: groundwork discovery resume ${id}`, async () => {
    let discovery = initialDiscovery;
    for (const [index, step] of STEPS.slice(startIndex).entries()) {
      let isPending = (repeatFirstStep && index === 0) || !step.isAnswered(discovery);
      while (isPending) {
        const done = await step.prompt(discovery, context).then(() => true, printRecoverableError);
        discovery = await callToolOrThrow(context, getDiscovery, { id });
        isPending = !done && (step.isList === true || !step.isAnswered(discovery));
      }
    }
    return discovery;
  });
  if (finished)
    outro(toPrintable(`${getNextCommand(finished)}\n   For a report: groundwork discovery export ${id}`), {
      output: PROMPT_OUTPUT,
    });
  if (!process.stdout.isTTY) context.terminal.print(id);
}

/** Returns undefined if the user cancels. */
async function runUntilCancelled<Result>(
  cancelMessage: string,
  action: () => Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await action();
  } catch (error) {
    if (!(error instanceof GroundworkError) || error.code !== 'CANCELLED') throw error;
    cancel(cancelMessage, { output: PROMPT_OUTPUT });
    process.exitCode = EXIT_CODES.interrupted;
    return undefined;
  }
}

/** Prints the error, so that the caller can repeat one prompt instead of aborting the interview. */
function printRecoverableError(error: unknown): undefined {
  if (!(error instanceof GroundworkError) || error.code === 'CANCELLED') throw error;
  log.error(toPrintable(`${error.message}\n${error.suggestion}`), { output: PROMPT_OUTPUT });
  return undefined;
}

function requireTerminal({ flags }: CommandContext, suggestion: string): void {
  if (canPromptUser() && !flags.json) return;
  const message = flags.json
    ? 'The interview does not support --json.'
    : 'There is no terminal for an interview.';
  throw new GroundworkError({ code: 'VALIDATION_ERROR', message, suggestion });
}
