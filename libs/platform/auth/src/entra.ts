import type { EntraTenant } from '@groundwork/config';

export function getEntraEndpoint({ url }: EntraTenant, name: 'authorize' | 'token' | 'devicecode'): string {
  return `${url}/oauth2/v2.0/${name}`;
}

/**
 * Entra derives the audience from the scopes. They identify the app by its client id, which needs no App ID URI and is
 * the only form that Entra accepts when an app requests a token for itself.
 */
export function getEntraScopes({ apiId }: EntraTenant, requiredScopes: readonly string[]): string[] {
  return (requiredScopes.length > 0 ? requiredScopes : ['.default']).map((scope) => `${apiId}/${scope}`);
}

/** These scopes add the user's name to the token and request a refresh token. */
export const USER_SCOPES = ['openid', 'profile', 'offline_access'];
