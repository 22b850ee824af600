import { GroundworkError, type HealthCheck } from '@groundwork/contracts';
import { createBadTokenError } from './errors';
import type { Settings } from './settings';

/** The configured GitHub origin and its token, which is sent only to that origin. */
export class Account {
  readonly origin: string;
  readonly token: string;
  private readonly basicCredential: string;

  constructor(settings: Settings) {
    const token = settings.variables.GITHUB_TOKEN?.trim();
    if (token === undefined) {
      const location =
        settings.natsUrl === undefined
          ? `in your shell, or in the "env" of Groundwork's entry in the client that starts it`
          : 'where github-adapter runs';
      throw new GroundworkError({
        code: 'NOT_CONFIGURED',
        message: 'GITHUB_TOKEN is not set.',
        suggestion: `Set it to a token with the "repo" scope, ${location}.`,
      });
    }
    if (!/^[!-~]+$/.test(token))
      throw new GroundworkError(
        createBadTokenError('The value contains whitespace or a non-ASCII character'),
      );
    this.origin = getOrigin(settings);
    this.token = token;
    this.basicCredential = Buffer.from(`x-access-token:${token}`).toString('base64');
  }

  get gitAuthorization(): string {
    return `Basic ${this.basicCredential}`;
  }

  /** Masks the token in `text`, because a server's response may echo the request. */
  mask(text: string): string {
    return text.replaceAll(this.basicCredential, '***').replaceAll(this.token, '***');
  }
}

/** Makes no request, because GITHUB_TOKEN is often set for another program. */
export function checkAccount(settings: Settings): HealthCheck {
  const detail =
    settings.variables.GITHUB_TOKEN === undefined
      ? 'Not in use. To use it, set GITHUB_TOKEN.'
      : `GITHUB_TOKEN is set, for ${getOrigin(settings)}. It is not tried until a tool needs it.`;
  return { name: 'GitHub', status: 'ok', detail };
}

function getOrigin({ github }: Settings): string {
  return new URL(github.url ?? 'https://github.com').origin;
}
