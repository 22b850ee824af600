import type { HttpTransportConfig } from '@groundwork/upstreams/core';
import * as z from 'zod';
import { isTable } from '../mcp-files/syntax';
import type { VariableResolver } from './variables';

const ClientId = z.string().optional();
const Port = z.int().min(0).max(65_535).optional();
const Scopes = z
  .union(
    [z.array(z.string()), z.string().transform((scopes) => scopes.match(/\S+/g) ?? [])],
    'expected a list of scopes',
  )
  .optional();

/** Some clients give `oauth` or `auth` a boolean, or the name of a flow. */
function ignoreNonTable(value: unknown): unknown {
  return isTable(value)
    ? Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null))
    : undefined;
}

/** Each client's spelling of the settings for `groundwork login <server>`. */
export const OAuthFields = z.object({
  oauth: z
    .preprocess(
      ignoreNonTable,
      z
        .object({
          clientId: ClientId,
          client_id: ClientId,
          scopes: Scopes,
          oauthScopes: Scopes,
          callbackPort: Port,
          callback_port: Port,
        })
        .optional(),
    )
    .optional(),
  auth: z.preprocess(ignoreNonTable, z.object({ CLIENT_ID: ClientId, scopes: Scopes }).optional()).optional(),
  oauthClientId: ClientId,
  oauthScopes: Scopes,
  scopes: Scopes,
});

export function getLoginSettings(
  { oauth, auth, ...entry }: z.infer<typeof OAuthFields>,
  variables: VariableResolver,
): Pick<HttpTransportConfig, 'clientId' | 'scopes' | 'callbackPort'> {
  const clientId = oauth?.clientId ?? oauth?.client_id ?? auth?.CLIENT_ID ?? entry.oauthClientId;
  const scopes = oauth?.scopes ?? oauth?.oauthScopes ?? auth?.scopes ?? entry.scopes ?? entry.oauthScopes;
  const callbackPort = oauth?.callbackPort ?? oauth?.callback_port;
  return {
    ...(clientId && { clientId: variables.expandVariables(clientId) }),
    ...(scopes && { scopes }),
    ...(callbackPort !== undefined && { callbackPort }),
  };
}
