import type { AuthSettings } from '@groundwork/config';
import { GroundworkError, isPrivateChannel } from '@groundwork/contracts';
import { getRootMessage } from '@groundwork/errors';
import { fetchWithProxy } from '@groundwork/network';
import {
  buildDiscoveryUrls,
  checkResourceAllowed,
  discoverOAuthProtectedResourceMetadata,
  extractWWWAuthenticateParams,
} from '@modelcontextprotocol/client';
import { getEntraScopes, USER_SCOPES } from '../entra';
import { discoverIssuer, fetchFromIssuer, ISSUER_TIMEOUT_MS } from '../issuer-requests';
import { AuthorizationServer } from './login';
import { createAuthError } from './oauth-errors';

/** An authorization server, with the scopes and the resource to request from it. */
export interface IdentityProvider {
  readonly server: AuthorizationServer;
  readonly scopes: readonly string[];
  readonly resource?: string;
  readonly clientId?: string;
  /** OpenID Connect grants `offline_access` only with `prompt=consent`, which in Entra may require an administrator. */
  readonly skipConsent?: boolean;
}

/** Returns the identity provider of the first configured issuer. */
export async function getConfiguredProvider(signIn: AuthSettings): Promise<IdentityProvider> {
  const { issuers, clientId, requiredScopes, resourceIdentifier = '' } = signIn;
  const [issuer] = issuers;
  if (issuer.kind === 'entra') {
    const server = await discoverIssuer(`${issuer.url}/v2.0`, AuthorizationServer);
    return {
      server,
      clientId,
      scopes: [...getEntraScopes(issuer, requiredScopes), ...USER_SCOPES],
      skipConsent: true,
    };
  }
  const server = await discoverIssuer(issuer.url, AuthorizationServer);
  const userScopes = USER_SCOPES.filter(
    (scope) => scope === 'openid' || (server.scopes_supported?.includes(scope) ?? true),
  );
  const resource = URL.canParse(resourceIdentifier) ? resourceIdentifier : undefined;
  return { server, clientId, resource, scopes: [...requiredScopes, ...userScopes] };
}

/** Discovers the identity provider that the MCP server at `url` advertises. */
export async function discoverProvider(url: URL): Promise<IdentityProvider> {
  const name = `${url.origin}${url.pathname}`;
  if (!isPrivateChannel(url))
    throw createAuthError(`A token would travel to ${name} in the clear.`, 'Use its https URL.');

  const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(await fetchAuthChallenge(url, name));
  // Servers of protocol version 2025-03-26 have no resource metadata, and are their own authorization server.
  const metadata = await discoverOAuthProtectedResourceMetadata(
    url,
    { resourceMetadataUrl },
    fetchFromIssuer,
  ).catch(() => undefined);
  if (metadata && !checkResourceAllowed({ requestedResource: url, configuredResource: metadata.resource })) {
    throw createAuthError(
      `${name} asks for a token that is meant for ${metadata.resource}.`,
      "Use that URL if it is the same server. If it is a Groundwork gateway, its RESOURCE_IDENTIFIER should be its clients' URL.",
    );
  }
  const server = await discoverAuthorizationServer(metadata?.authorization_servers?.[0] ?? url.origin);
  if (!server)
    throw createAuthError(
      `${name} offers no OAuth sign-in.`,
      'Give it a token instead: GROUNDWORK_TOKEN for a gateway, or "headers" in a server\'s entry.',
    );

  const requestedScopes = scope?.split(' ') ?? metadata?.scopes_supported ?? [];
  const offlineScopes = server.scopes_supported?.includes('offline_access') ? ['offline_access'] : [];
  return {
    server,
    resource: metadata?.resource,
    scopes: [...new Set([...requestedScopes, ...offlineScopes])],
  };
}

/** Sends an unauthenticated request to obtain the server's WWW-Authenticate challenge. */
async function fetchAuthChallenge(url: URL, name: string): Promise<Response> {
  try {
    const response = await fetchWithProxy(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
      body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' }),
      signal: AbortSignal.timeout(ISSUER_TIMEOUT_MS),
    });
    await response.body?.cancel();
    return response;
  } catch (error) {
    throw new GroundworkError({
      code: 'SERVICE_UNAVAILABLE',
      message: `${name} did not answer: ${getRootMessage(error)}`,
      suggestion: 'Check the URL, and that the server is running there.',
    });
  }
}

/** The SDK's discovery is not used, because it drops the device-code and revocation endpoints from OpenID metadata. */
async function discoverAuthorizationServer(issuer: string): Promise<AuthorizationServer | undefined> {
  for (const { url } of buildDiscoveryUrls(issuer)) {
    const response = await fetchFromIssuer(url, { headers: { accept: 'application/json' } });
    const server = AuthorizationServer.safeParse(await response.json().catch(() => undefined)).data;
    if (server?.issuer.replace(/\/$/, '') === issuer.replace(/\/$/, '')) return server;
  }
  return undefined;
}
