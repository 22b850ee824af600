import type { Logger } from '@groundwork/telemetry';
import { refreshAuthorization } from '@modelcontextprotocol/client';
import { fetchFromIssuer } from '../issuer-requests';
import { type Login, withTokens } from './login';
import { toOAuthError } from './oauth-errors';

export async function refreshLogin(login: Login, refreshToken: string): Promise<Login> {
  const { server, client, resource } = login;
  try {
    const options = {
      metadata: server,
      clientInformation: client,
      refreshToken,
      resource,
      fetchFn: fetchFromIssuer,
    };
    return withTokens(login, await refreshAuthorization(server.issuer, options));
  } catch (error) {
    throw toOAuthError(error, server.token_endpoint, [refreshToken, client.client_secret]);
  }
}

/** Revokes the login if the issuer has a revocation endpoint. Entra has none. */
export async function revokeLogin(
  { server, client, refreshToken, accessToken }: Login,
  log: Logger,
): Promise<void> {
  if (server.revocation_endpoint === undefined) return;
  const { tokenRevocation } = await import('openid-client');
  const { createOpenIdConfiguration } = await import('./openid-configuration');
  try {
    await tokenRevocation(createOpenIdConfiguration(server, client), refreshToken ?? accessToken);
  } catch (error) {
    const { message } = toOAuthError(error, server.revocation_endpoint, [
      refreshToken,
      accessToken,
      client.client_secret,
    ]);
    log.warn(`The stored sign-in was deleted, but was not revoked. ${message}`);
  }
}
