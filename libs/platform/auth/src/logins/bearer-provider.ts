import type { AuthProvider } from '@modelcontextprotocol/client';
import { isPast, type Login } from './login';
import { isDue, type SavedLogin } from './saved-login';

/** The maximum delay before an open connection sees a sign-out or a new sign-in. */
const RELOAD_INTERVAL_MS = 30_000;

/** Supplies the access token of a saved login to the SDK's transports. */
export class BearerProvider implements AuthProvider {
  private readAt = Date.now();
  private pendingReload: Promise<void> | undefined;

  /** If `login` is undefined, the saved login is not read until the server responds with 401. */
  constructor(
    private readonly saved: SavedLogin,
    private login?: Login,
  ) {}

  /** The access token that requests currently carry. */
  get sent(): string | undefined {
    return this.login?.accessToken;
  }

  async token(): Promise<string | undefined> {
    if (this.login && (isDue(this.login) || Date.now() - this.readAt > RELOAD_INTERVAL_MS))
      await (this.pendingReload ??= this.tryReloadLogin());
    return this.sent;
  }

  onUnauthorized(): Promise<void> {
    return this.reloadLogin(this.sent);
  }

  /** Ignores a store error as long as the current token has not expired. */
  private async tryReloadLogin(): Promise<void> {
    try {
      await this.reloadLogin();
    } catch (error) {
      if (isPast(this.login?.expiresAt)) throw error;
      this.readAt = Date.now();
    } finally {
      this.pendingReload = undefined;
    }
  }

  private async reloadLogin(rejectedToken?: string): Promise<void> {
    this.login = await this.saved.getLogin(rejectedToken);
    this.readAt = Date.now();
  }
}
