import { GroundworkError } from '@groundwork/contracts';
import { getCauseChain } from '@groundwork/errors';
import { OAuthError } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { createUnreachableError } from '../issuer-requests';

/**
 * Errors that a retry may resolve. The SDK also reports an unparsable response as `server_error`, and quotes its body.
 */
const TRANSIENT_ERROR_CODES = [
  'server_error',
  'temporarily_unavailable',
  'temporarily_throttled',
  'too_many_requests',
  'slow_down',
];
const Rejection = z.object({ error: z.string(), error_description: z.string().nullish() });

/**
 * Returns AUTH_FAILED if the issuer rejected the request, and SERVICE_UNAVAILABLE otherwise. `secrets` lists the
 * values sent to the issuer, which are masked in the message.
 */
export function toOAuthError(
  error: unknown,
  url: string,
  secrets: readonly (string | undefined)[] = [],
): GroundworkError {
  for (const cause of getCauseChain(error)) if (cause instanceof GroundworkError) return cause;
  const rejection = Rejection.safeParse(
    error instanceof OAuthError ? { error: error.code, error_description: error.message } : error,
  ).data;
  if (!rejection || TRANSIENT_ERROR_CODES.includes(rejection.error))
    return createUnreachableError(
      url,
      rejection ? `it answered ${rejection.error}` : 'its response is not a valid OAuth response',
    );

  const description = secrets.reduce<string>(
    (text, secret) => (secret ? text.replaceAll(secret, '***') : text),
    rejection.error_description ?? '',
  );
  return createAuthError(
    `The identity provider rejected the request (${rejection.error}). ${description.slice(0, 500)}`.trim(),
  );
}

export function createAuthError(
  message: string,
  suggestion = 'Run the command again. If it persists, check the app registration against docs/sign-in.md.',
): GroundworkError {
  return new GroundworkError({ code: 'AUTH_FAILED', message, suggestion });
}
