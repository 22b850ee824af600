import type { AuthSettings } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import type { Logger } from '@groundwork/telemetry';
import {
  createFileCredentialStore,
  createSharedCredentialStore,
  type CredentialStore,
} from './credential-stores';
import { isPast, type Login } from './login';
import type { LoginSettings } from './login-settings';

/** After a failed refresh, an unexpired token is used for this long before the next attempt. */
const RETRY_MS = 30_000;

/** A stored login that is refreshed on use. */
export class SavedLogin {
  private pendingRenewal: Promise<Login | undefined> | undefined;

  /** The local user's login. Its key includes the issuer and the resource, so it is never used under other settings. */
  static forUser(
    { issuers, resourceIdentifier }: AuthSettings,
    settings: LoginSettings,
    log: Logger,
  ): SavedLogin {
    return new SavedLogin(
      createFileCredentialStore(`person ${issuers[0].url} ${resourceIdentifier ?? ''}`, settings, log),
      log,
    );
  }

  static forGateway({ origin, pathname }: URL, settings: LoginSettings, log: Logger): SavedLogin {
    return new SavedLogin(
      createFileCredentialStore(`gateway ${origin}${pathname.replace(/\/$/, '')}`, settings, log),
      log,
    );
  }

  /** Keyed by `url` and not by the server's name, so that editing an entry cannot send the token to another server. */
  static forUpstream(url: string, settings: LoginSettings, log: Logger): SavedLogin {
    return new SavedLogin(createSharedCredentialStore(url, settings, log), log);
  }

  private constructor(
    private readonly credentialStore: CredentialStore,
    private readonly log: Logger,
  ) {}

  /**
   * Returns undefined if signed out. Throws if the token has expired and the issuer is unreachable. `rejectedToken` is
   * a token that a server has just rejected, which is refreshed regardless of its expiry.
   */
  async getLogin(rejectedToken?: string): Promise<Login | undefined> {
    const login = await this.credentialStore.read();
    if (!login || !isDue(login, rejectedToken)) return login;
    return (this.pendingRenewal ??= this.credentialStore
      .withLock(() => this.renew(rejectedToken))
      .finally(() => (this.pendingRenewal = undefined)));
  }

  save(login: Login): Promise<void> {
    return this.credentialStore.withLock(() => this.credentialStore.write(login));
  }

  /** Returns whether a login existed. The login is deleted even if revocation at the issuer fails. */
  async signOut(): Promise<boolean> {
    const login = await this.credentialStore.withLock(async () => {
      const storedLogin = await this.credentialStore.read();
      await this.credentialStore.write(undefined);
      return storedLogin;
    });
    if (login) await (await import('./token-requests')).revokeLogin(login, this.log);
    return login !== undefined;
  }

  private async renew(rejectedToken: string | undefined): Promise<Login | undefined> {
    // Another process may have refreshed the login while this one waited for the lock.
    const login = await this.credentialStore.read();
    if (!login || !isDue(login, rejectedToken)) return login;
    const isStillValid = (): boolean => !isPast(login.expiresAt) && login.accessToken !== rejectedToken;
    if (login.refreshToken === undefined) return isStillValid() ? login : undefined;

    let renewedLogin: Login | undefined;
    try {
      renewedLogin = await (await import('./token-requests')).refreshLogin(login, login.refreshToken);
    } catch (error) {
      if (!(error instanceof GroundworkError)) throw error;
      const isRevoked = error.code === 'AUTH_FAILED';
      if (!isRevoked && !isStillValid()) throw error;
      this.log.warn(`A sign-in could not be refreshed. ${error.message}`);
      if (!isRevoked) renewedLogin = { ...login, refreshAt: Date.now() + RETRY_MS };
    }
    await this.credentialStore.write(renewedLogin);
    return renewedLogin;
  }
}

export function isDue(login: Login, rejectedToken?: string): boolean {
  const refreshable = login.refreshToken !== undefined && isPast(login.refreshAt);
  return refreshable || isPast(login.expiresAt) || login.accessToken === rejectedToken;
}
