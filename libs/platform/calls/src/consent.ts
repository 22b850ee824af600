import { GroundworkError } from '@groundwork/contracts';
import type { Elicit } from './call';

/** Throws CONSENT_REQUIRED unless the user confirms. `command` is the CLI equivalent that the error suggests. */
export async function requireConsent(
  elicit: Elicit,
  message: string,
  title: string,
  command: string,
): Promise<void> {
  const response = await elicit({
    message,
    requestedSchema: {
      type: 'object',
      properties: { confirm: { type: 'boolean', title, default: false } },
      required: ['confirm'],
    },
  });
  if (response?.action === 'accept' && response.content?.confirm === true) return;
  if (response?.action === 'decline' || response?.content?.confirm === false) {
    throw new GroundworkError({
      code: 'CONSENT_REQUIRED',
      message: `The answer to "${title}?" was no, so nothing has changed.`,
      suggestion: 'Leave it at that: there is no need to ask again.',
    });
  }
  throw new GroundworkError({
    code: 'CONSENT_REQUIRED',
    message: response
      ? 'The question was closed with no answer, so nothing has changed.'
      : 'This call needs consent from a user, and the client cannot prompt for it.',
    suggestion: `A user can run this in a terminal: ${command}`,
  });
}
