import { isCancel, multiline, text } from '@clack/prompts';
import { createCancelledError } from '@groundwork/calls';

/** Prompts use stderr, so that the discovery ID on stdout can be piped. */
export const PROMPT_OUTPUT = process.stderr;

/** Throws CANCELLED if the user presses Ctrl-C or Escape. */
export async function awaitPrompt<Value>(prompt: Promise<Value>): Promise<Exclude<Value, symbol>> {
  const value = await prompt;
  if (isCancel(value)) throw createCancelledError();
  return value as Exclude<Value, symbol>;
}

const validateRequired = (input = ''): string | undefined =>
  input.trim() ? undefined : 'A value is required.';

export async function promptOptional(message: string, placeholder = 'Enter skips this'): Promise<string> {
  return (await awaitPrompt(text({ message, placeholder, output: PROMPT_OUTPUT }))).trim();
}

export async function promptName(message: string, initialValue?: string): Promise<string> {
  return (
    await awaitPrompt(text({ message, initialValue, validate: validateRequired, output: PROMPT_OUTPUT }))
  ).trim();
}

/** Without `showSubmit`, a blank line in pasted text would submit the input and discard the rest. */
export async function promptParagraphs(message: string, initialValue?: string): Promise<string> {
  return (
    await awaitPrompt(
      multiline({
        message: `${message} (Tab, then Enter, when done)`,
        showSubmit: true,
        initialValue,
        validate: validateRequired,
        output: PROMPT_OUTPUT,
      }),
    )
  ).trim();
}

export async function promptScore(message: string): Promise<number> {
  const validate = (input = ''): string | undefined =>
    Number(input) >= 1 && Number(input) <= 10 ? undefined : 'Give a number from 1 to 10.';
  return Number(await awaitPrompt(text({ message, validate, output: PROMPT_OUTPUT })));
}

/** Prompts until the input is empty. Yields each item immediately, so that cancelling loses none. */
export async function* promptList(
  firstMessage: string,
  nextMessage: string,
  hasItems: boolean,
): AsyncGenerator<string> {
  for (let isContinuation = hasItems; ; isContinuation = true) {
    const item = await promptOptional(
      isContinuation ? nextMessage : firstMessage,
      isContinuation ? 'Enter goes on' : 'One at a time. Enter skips this',
    );
    if (item === '') return;
    yield item;
  }
}
