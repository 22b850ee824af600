import { type ErrorPayload, GroundworkError } from '@groundwork/contracts';

/** A request failed, and it is unknown whether GitHub applied it. */
export class UnknownOutcomeError extends GroundworkError {
  constructor(code: 'TIMEOUT' | 'UPSTREAM_FAILED', message: string) {
    super({
      code,
      message,
      suggestion:
        'Check the network and the github settings in config.yaml, or raise github.timeoutSeconds. Look at the repository before you try again.',
    });
  }
}

export function createBadTokenError(reason = 'GitHub rejected it'): ErrorPayload {
  return {
    code: 'AUTH_FAILED',
    message: `GITHUB_TOKEN does not work. ${reason}.`,
    suggestion: 'Set GITHUB_TOKEN to a token of this GitHub that has the repo scope and has not expired.',
  };
}

export function createForbiddenError(message: string): ErrorPayload {
  return {
    code: 'FORBIDDEN',
    message,
    suggestion:
      "Check the repository's rules, and the token: it needs the repo scope (or write access to Administration and Contents), and an organization may have to approve it.",
  };
}

export function createNotFoundError(subject: string): ErrorPayload {
  return {
    code: 'PROJECT_NOT_FOUND',
    message: `GitHub has no ${subject} that GITHUB_TOKEN can see.`,
    suggestion: 'Check the spelling, create it, or give the token access to it.',
  };
}

export function createRateLimitError(retryAfterSeconds: number | undefined): ErrorPayload {
  const payload = { code: 'RATE_LIMITED', message: "GitHub's rate limit has been reached." } as const;
  return retryAfterSeconds
    ? { ...payload, suggestion: `Try again in ${retryAfterSeconds} s.`, details: { retryAfterSeconds } }
    : { ...payload, suggestion: 'Wait a minute or more, then try again.' };
}

/**
 * Parses the error `text` of GitHub's MCP server, which has no structured API errors. `subject` names the
 * resource of a 404.
 */
export function parseGitHubError(text: string, subject: string): ErrorPayload | undefined {
  if (/(API|secondary) rate limit (of \d+ still )?exceeded|exceeded a secondary rate limit/.test(text))
    return createRateLimitError(parseRetryAfterSeconds(text));
  if (text.includes('name already exists on this account')) {
    return {
      code: 'ALREADY_EXISTS',
      message: 'The account already has a repository with this name.',
      suggestion: 'Choose another name, or push to that repository.',
    };
  }
  const status = /\b[A-Z]+ https?:\/\/\S+: (\d{3}) /.exec(text)?.[1];
  if (status === '401') return createBadTokenError();
  if (status === '403') return createForbiddenError(`GitHub does not allow it: ${text.slice(0, 500)}`);
  if (status === '404') return createNotFoundError(subject);
  if (!status?.startsWith('5')) return undefined;
  return {
    code: 'UPSTREAM_FAILED',
    message: `GitHub's API answered with HTTP ${status}.`,
    suggestion: 'Try again shortly.',
    details: { cause: 'unavailable' },
  };
}

/** Returns the seconds of the "Retry after" value in `text`, which is a Go duration such as 1m30s. */
function parseRetryAfterSeconds(text: string): number {
  const [, hours = 0, minutes = 0, seconds = 0] = /Retry after (?:(\d+)h)?(?:(\d+)m)?(\d+)s/.exec(text) ?? [];
  return Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
}
