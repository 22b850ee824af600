import type { IncomingMessage } from 'node:http';
import { fetchFromIssuer, getEntraEndpoint, getEntraScopes, USER_SCOPES } from '@groundwork/auth';
import type { AuthSettings, EntraTenant } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import { tryParseJson } from '@groundwork/json';
import * as z from 'zod';
import { HttpError } from './http-error';
import { readBody } from './json-body';

export interface PublicResponse {
  readonly status: number;
  readonly body?: object;
  readonly location?: string;
}

const MAX_BODY_BYTES = 64_000;
const GRANTS = ['authorization_code', 'refresh_token', 'urn:ietf:params:oauth:grant-type:device_code'];

/**
 * The parameters that are forwarded to each Entra endpoint. Entra rejects `resource`, and `prompt=consent` may require
 * an administrator, so both are omitted.
 */
const FORWARDED_PARAMETERS = {
  authorize: [
    'client_id',
    'redirect_uri',
    'response_type',
    'state',
    'code_challenge',
    'code_challenge_method',
    'login_hint',
  ],
  token: [
    'client_id',
    'client_secret',
    'grant_type',
    'code',
    'code_verifier',
    'redirect_uri',
    'refresh_token',
    'device_code',
  ],
  devicecode: ['client_id'],
};

const Registration = z.object({ redirect_uris: z.array(z.string()).default([]) });
const Fields = z.record(z.string(), z.unknown());

/**
 * Presents Entra as the authorization server that MCP clients expect. The bridge stores no state and issues no tokens.
 * It redirects the browser only to Entra, which checks the client's redirect URI and signs the tokens.
 */
export class EntraBridge {
  constructor(
    private readonly tenant: EntraTenant,
    private readonly signIn: AuthSettings,
  ) {}

  async handleRequest(
    path: string,
    request: IncomingMessage,
    origin: string,
  ): Promise<PublicResponse | undefined> {
    switch (`${request.method ?? ''} ${path}`) {
      case 'GET /.well-known/oauth-authorization-server':
        return { status: 200, body: createServerMetadata(origin) };
      case 'POST /oauth/register':
        return this.registerClient(tryParseJson(await readBodyText(request)));
      case 'GET /oauth/authorize':
        return this.authorize(new URL(request.url ?? '', origin).searchParams);
      case 'POST /oauth/device':
        return this.relayRequest('devicecode', new URLSearchParams(await readBodyText(request)));
      case 'POST /oauth/token': {
        const form = new URLSearchParams(await readBodyText(request));
        return GRANTS.includes(form.get('grant_type') ?? '')
          ? this.relayRequest('token', form)
          : createOAuthErrorResponse(
              400,
              'unsupported_grant_type',
              'An application gets its token from Entra directly.',
            );
      }
      default:
        return undefined;
    }
  }

  /** Returns the same pre-registered public client for every registration request. */
  private registerClient(request: unknown): PublicResponse {
    const registration = Registration.safeParse(request).data;
    if (!registration)
      return createOAuthErrorResponse(
        400,
        'invalid_client_metadata',
        'Send JSON with a list of redirect_uris.',
      );
    const client = { client_id: this.signIn.clientId, token_endpoint_auth_method: 'none' };
    return {
      status: 201,
      body: { ...registration, ...client, grant_types: GRANTS, response_types: ['code'] },
    };
  }

  private authorize(query: URLSearchParams): PublicResponse {
    if (
      query.get('response_type') !== 'code' ||
      query.get('code_challenge_method') !== 'S256' ||
      !query.get('code_challenge')
    )
      return createOAuthErrorResponse(
        400,
        'invalid_request',
        'Send response_type=code, code_challenge and code_challenge_method=S256.',
      );
    const location = `${getEntraEndpoint(this.tenant, 'authorize')}?${this.toEntraParameters('authorize', query).toString()}`;
    return { status: 302, location };
  }

  private async relayRequest(
    endpoint: 'token' | 'devicecode',
    form: URLSearchParams,
  ): Promise<PublicResponse> {
    try {
      const body = this.toEntraParameters(endpoint, form);
      const response = await fetchFromIssuer(getEntraEndpoint(this.tenant, endpoint), {
        method: 'POST',
        body,
      });
      const fields = Fields.safeParse(await response.json().catch(() => undefined)).data;
      if (!fields)
        return createOAuthErrorResponse(
          503,
          'temporarily_unavailable',
          `Entra answered HTTP ${response.status}.`,
        );
      // An ID token names Entra as its issuer, so a client that expects this gateway as the issuer would reject it.
      const { id_token, ...rest } = fields;
      return { status: response.status, body: rest };
    } catch (error) {
      if (!(error instanceof GroundworkError)) throw error;
      return createOAuthErrorResponse(503, 'temporarily_unavailable', error.message);
    }
  }

  /** Always requests the gateway's scopes, so that the bridge cannot be used to obtain a token for another API. */
  private toEntraParameters(
    endpoint: keyof typeof FORWARDED_PARAMETERS,
    parameters: URLSearchParams,
  ): URLSearchParams {
    const scopes = [...getEntraScopes(this.tenant, this.signIn.requiredScopes), ...USER_SCOPES];
    const forwarded = [...parameters].filter(([name]) => FORWARDED_PARAMETERS[endpoint].includes(name));
    return new URLSearchParams([...forwarded, ['scope', scopes.join(' ')]]);
  }
}

function createServerMetadata(origin: string): object {
  return {
    issuer: origin,
    authorization_endpoint: `${origin}/oauth/authorize`,
    token_endpoint: `${origin}/oauth/token`,
    registration_endpoint: `${origin}/oauth/register`,
    device_authorization_endpoint: `${origin}/oauth/device`,
    response_types_supported: ['code'],
    grant_types_supported: GRANTS,
    code_challenge_methods_supported: ['S256'],
    token_endpoint_auth_methods_supported: ['none', 'client_secret_post'],
  };
}

function createOAuthErrorResponse(status: number, error: string, description: string): PublicResponse {
  return { status, body: { error, error_description: description } };
}

function readBodyText(request: IncomingMessage): Promise<string> {
  const createSizeError = (): HttpError =>
    new HttpError(413, {
      code: 'TOO_LARGE',
      message: `The body of an OAuth request may have at most ${MAX_BODY_BYTES.toLocaleString('en')} bytes.`,
      suggestion: 'Send only the parameters that OAuth requires.',
    });
  return readBody(request, MAX_BODY_BYTES, createSizeError);
}
