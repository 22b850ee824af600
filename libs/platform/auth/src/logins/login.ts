import * as z from 'zod';

/** The fields of RFC 8414 metadata that Groundwork uses. */
export const AuthorizationServer = z.object({
  issuer: z.string(),
  authorization_endpoint: z.string(),
  token_endpoint: z.string(),
  registration_endpoint: z.string().optional(),
  device_authorization_endpoint: z.string().optional(),
  revocation_endpoint: z.string().optional(),
  response_types_supported: z.array(z.string()).default(['code']),
  scopes_supported: z.array(z.string()).optional(),
  code_challenge_methods_supported: z.array(z.string()).optional(),
  token_endpoint_auth_methods_supported: z.array(z.string()).optional(),
  authorization_response_iss_parameter_supported: z.boolean().optional(),
});
export type AuthorizationServer = z.infer<typeof AuthorizationServer>;

export const OAuthClient = z.object({
  client_id: z.string(),
  client_secret: z.string().optional(),
  token_endpoint_auth_method: z.string().optional(),
});
export type OAuthClient = z.infer<typeof OAuthClient>;

/** The tokens of a login, with the server and client metadata that are needed to refresh them. */
export const Login = z.object({
  version: z.literal(1),
  server: AuthorizationServer,
  client: OAuthClient,
  resource: z.string().optional(),
  accessToken: z.string(),
  refreshToken: z.string().optional(),
  idToken: z.string().optional(),
  /** Both times are in milliseconds since the Unix epoch. They are unset for a token with no stated expiry. */
  expiresAt: z.number().optional(),
  refreshAt: z.number().optional(),
});
export type Login = z.infer<typeof Login>;

export interface TokenResponse {
  readonly access_token: string;
  readonly refresh_token?: string;
  readonly id_token?: string;
  readonly expires_in?: number;
}

const REFRESH_AHEAD_MS = 300_000;

export function withTokens(previous: Omit<Login, 'version' | 'accessToken'>, response: TokenResponse): Login {
  const now = Date.now();
  const lifetimeMs = response.expires_in === undefined ? undefined : response.expires_in * 1000;
  return {
    ...previous,
    version: 1,
    accessToken: response.access_token,
    refreshToken: response.refresh_token ?? previous.refreshToken,
    idToken: response.id_token ?? previous.idToken,
    expiresAt: lifetimeMs ? now + lifetimeMs : undefined,
    refreshAt: lifetimeMs ? now + Math.max(lifetimeMs - REFRESH_AHEAD_MS, lifetimeMs / 2) : undefined,
  };
}

export function isPast(time: number | undefined): boolean {
  return time !== undefined && time <= Date.now();
}
