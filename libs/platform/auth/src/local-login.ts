import { randomUUID } from 'node:crypto';
import { type Caller, toErrorPayload } from '@groundwork/calls';
import type { AuthSettings } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import type { Logger } from '@groundwork/telemetry';
import type { Login } from './logins/login';
import type { LoginSettings } from './logins/login-settings';
import { SavedLogin } from './logins/saved-login';
import { decodeClaims, toCaller } from './tokens/claims';
import { TokenCache } from './tokens/token-cache';

/** The login that `groundwork login` stored on this machine. */
export class LocalLogin {
  readonly saved: SavedLogin;

  constructor(
    private readonly signIn: AuthSettings,
    settings: LoginSettings,
    private readonly log: Logger,
  ) {
    this.saved = SavedLogin.forUser(signIn, settings, log);
  }

  /** Saves `login` if its token passes the checks that a gateway would apply. */
  async accept(login: Login): Promise<Caller> {
    const verificationSettings = this.hasAudience
      ? this.signIn
      : { ...this.signIn, resourceIdentifier: login.client.client_id, requiredScopes: [] };
    const { caller } = await new TokenCache(verificationSettings).identify(this.getIdentityToken(login));
    await this.saved.save(login);
    return caller;
  }

  /**
   * Reads the stored login on every call, so that a running gateway sees a sign-in or sign-out. The stored token came
   * directly from the issuer, and its signature is not verified again, so that a command can start without the
   * network.
   */
  async getCaller(): Promise<Caller> {
    try {
      const login = await this.saved.getLogin();
      if (login)
        return toCaller(decodeClaims(this.getIdentityToken(login)), this.signIn.issuers[0], this.signIn);
      throw new GroundworkError({
        code: 'AUTH_FAILED',
        message: 'Nobody is signed in, or the sign-in has ended.',
        suggestion: 'Run "groundwork login".',
      });
    } catch (error) {
      return createUnauthenticatedCaller(error, this.log);
    }
  }

  /**
   * Without an audience, the access token is for another API and may be opaque, so the ID token identifies the user.
   */
  private get hasAudience(): boolean {
    return this.signIn.resourceIdentifier !== undefined || this.signIn.issuers[0].kind === 'entra';
  }

  private getIdentityToken({ accessToken, idToken = '' }: Login): string {
    return this.hasAudience ? accessToken : idToken;
  }
}

/** This caller may connect, so that the client can show the reason, but every call is rejected with `error`. */
export function createUnauthenticatedCaller(error: unknown, log: Logger): Caller {
  return { id: 'unidentified', local: false, refusal: toErrorPayload(error, randomUUID(), log) };
}
