import { GroundworkError } from '@groundwork/contracts';

const SIGN_IN_AGAIN = 'Sign in again from your MCP client, or with "groundwork login <url>".';

const SUGGESTIONS = {
  missing: 'Sign in from your MCP client, or with "groundwork login <url>".',
  malformed: `Send an access token from the identity provider, as a JWT. ${SIGN_IN_AGAIN}`,
  expired: `Refresh the token. ${SIGN_IN_AGAIN}`,
  not_yet_valid: 'Check the clocks of the gateway and the identity provider.',
  wrong_audience: `Ask for a token for this gateway, and not for another API. ${SIGN_IN_AGAIN}`,
  wrong_issuer:
    'Sign in with your account at this organisation, or have the issuer added to ALLOWED_ISSUERS.',
  bad_signature: SIGN_IN_AGAIN,
  insufficient_scope: 'Sign in again and grant the missing scope, or ask an administrator to assign it.',
};

/** The message is written to a response header and the log, so it must never contain the token. */
export class InvalidTokenError extends GroundworkError {
  constructor(
    readonly reason: keyof typeof SUGGESTIONS,
    message: string,
  ) {
    const code = reason === 'insufficient_scope' ? 'FORBIDDEN' : 'AUTH_FAILED';
    super({ code, message, suggestion: SUGGESTIONS[reason], details: { reason } });
  }
}
