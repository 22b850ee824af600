import type { Caller } from '@groundwork/calls';
import type { AuthSettings, Settings } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import type { Logger } from '@groundwork/telemetry';
import { createUnauthenticatedCaller, LocalLogin } from './local-login';
import { looksLikeJwt } from './tokens/claims';
import { TokenCache } from './tokens/token-cache';

/** Stdio and the CLI have no request headers, so the JWT is read from GROUNDWORK_TOKEN. */
export function createCallerResolver(
  signIn: AuthSettings,
  settings: Settings,
  log: Logger,
): () => Promise<Caller> {
  const { token = '' } = settings;
  if (signIn.mode !== 'LOCAL' && looksLikeJwt(token)) {
    const tokens = new TokenCache(signIn);
    return async () => {
      try {
        return (await tokens.identify(token)).caller;
      } catch (error) {
        return createUnauthenticatedCaller(error, log);
      }
    };
  }
  if (signIn.mode === 'CLOUD') {
    const missingTokenError = new GroundworkError({
      code: 'AUTH_FAILED',
      message: 'Under AUTH_MODE=CLOUD every call needs a JWT, and GROUNDWORK_TOKEN holds none.',
      suggestion:
        'Run "groundwork login <url>" and add --url <url>, or set GROUNDWORK_TOKEN to an access token.',
      details: { reason: 'missing' },
    });
    return () => Promise.resolve(createUnauthenticatedCaller(missingTokenError, log));
  }
  const localLogin = new LocalLogin(signIn, settings, log);
  return async () => ({ ...(await localLogin.getCaller()), local: true });
}
