import { selectClientAuthMethod } from '@modelcontextprotocol/client';
import * as openid from 'openid-client';
import { fetchFromIssuer } from '../issuer-requests';
import type { AuthorizationServer, OAuthClient } from './login';

/** Configures openid-client for the flows that the MCP SDK lacks: device codes and revocation. */
export function createOpenIdConfiguration(
  server: AuthorizationServer,
  client: OAuthClient,
): openid.Configuration {
  const authentication = {
    none: openid.None,
    client_secret_basic: openid.ClientSecretBasic,
    client_secret_post: openid.ClientSecretPost,
  }[selectClientAuthMethod(client, server.token_endpoint_auth_methods_supported ?? [])];
  const configuration = new openid.Configuration(
    server,
    client.client_id,
    {},
    authentication(client.client_secret),
  );
  configuration[openid.customFetch] = fetchFromIssuer;
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- fetchFromIssuer allows plain http on loopback only.
  openid.allowInsecureRequests(configuration);
  return configuration;
}
