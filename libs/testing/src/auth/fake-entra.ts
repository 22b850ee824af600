import { createHash, randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { serveOnLoopback } from '../loopback-server';
import { createLifetimeClaims, SigningKey, type TokenClaims } from './signing-keys';

export interface EntraToken {
  /** Tokens with the same name have the same subject. */
  readonly user?: string;
  readonly roles?: readonly string[];
  /** A list of more than 200 groups is omitted, as in Entra. */
  readonly groups?: readonly string[];
  readonly scopes?: readonly string[];
  /** A daemon's token: roles and no scopes. */
  readonly application?: boolean;
  readonly version?: 1 | 2;
  readonly seconds?: number;
  readonly tenantId?: string;
  /** Overrides the default claims. */
  readonly claims?: TokenClaims;
}

type Answer = readonly [status: number, body: object, headers?: Record<string, string>];

const PERSONAL_SCOPES = ['openid', 'profile', 'email', 'offline_access'];
const MAX_GROUPS = 200;

/**
 * Behaves as Microsoft documents Entra ID: two token versions, one set of keys for all tenants, no client
 * registration, no `resource`, and no PKCE in its metadata. One app is both the API and a public client.
 */
export class FakeEntra {
  readonly tenantId = randomUUID();
  readonly clientId = randomUUID();
  key = new SigningKey();
  /** The user of the next sign-in. */
  person: EntraToken = {};
  /** The response to a device that polls for its token. */
  deviceError: 'authorization_pending' | 'authorization_declined' | 'expired_token' = 'authorization_pending';
  /** Whether every request is answered with 503. */
  down = false;
  readonly paths: string[] = [];
  /** Every code and token that has been issued. */
  readonly secrets: string[] = [];
  url = '';
  stop = (): void => undefined;
  private readonly grants = new Map<string, URLSearchParams>();
  private waitingDevice: [code: string, request: URLSearchParams] | undefined;

  static async start(): Promise<FakeEntra> {
    const entra = new FakeEntra();
    const server = await serveOnLoopback((request, response) => {
      void entra.answer(request).then(([status, body, headers]) => {
        response
          .writeHead(status, { 'content-type': 'application/json', ...headers })
          .end(JSON.stringify(body));
      });
    });
    return Object.assign(entra, server);
  }

  /** The environment variables that make Groundwork trust this issuer. */
  env(mode = 'CLOUD'): Record<string, string> {
    const { url, tenantId, clientId } = this;
    return {
      AUTH_MODE: mode,
      AZURE_AUTHORITY_HOST: url,
      AZURE_TENANT_ID: tenantId,
      AZURE_CLIENT_ID: clientId,
    };
  }

  mint(token: EntraToken = {}): string {
    const {
      user = 'ada',
      roles,
      groups = [],
      scopes = ['access'],
      version = 2,
      tenantId = this.tenantId,
    } = token;
    const oid = createHash('md5').update(user).digest('hex');
    const name = token.application ? undefined : `${user}@example.com`;
    return this.keep(
      this.key.sign({
        iss: this.getIssuer(tenantId, version),
        ...createLifetimeClaims(token.seconds ?? 3600),
        ver: `${version}.0`,
        tid: tenantId,
        oid,
        uti: randomUUID(),
        roles,
        ...(token.application ? { sub: oid } : { sub: `${version}${oid}`, scp: scopes.join(' ') }),
        ...(version === 2
          ? { aud: this.clientId, azp: this.clientId, preferred_username: name }
          : { aud: `api://${this.clientId}`, appid: this.clientId, unique_name: name }),
        ...(groups.length > MAX_GROUPS
          ? { _claim_names: { groups: 'src1' } }
          : groups.length > 0 && { groups }),
        ...token.claims,
      }),
    );
  }

  /** Also removes the old key from the key set. */
  rotateKey(): void {
    this.key = new SigningKey();
  }

  /** Simulates an administrator who revokes a user's sessions. */
  revokeGrants(): void {
    this.grants.clear();
  }

  private getIssuer(tenantId: string, version: 1 | 2): string {
    return version === 2 ? `${this.url}/${tenantId}/v2.0` : `https://sts.windows.net/${tenantId}/`;
  }

  private async answer(request: IncomingMessage): Promise<Answer> {
    const { pathname, searchParams } = new URL(request.url ?? '', this.url);
    const given = request.method === 'POST' ? new URLSearchParams(await text(request)) : searchParams;
    this.paths.push(pathname);
    if (this.down) return [503, { error: 'temporarily_unavailable' }];
    if (pathname === '/devicelogin' && this.waitingDevice) {
      this.grants.set(...this.waitingDevice);
      return [200, {}];
    }
    const path = pathname.replace(`/${this.tenantId}`, '');
    if (path === '/.well-known/openid-configuration') return [200, this.metadata(1)];
    if (path === '/v2.0/.well-known/openid-configuration') return [200, this.metadata(2)];
    if (/^\/discovery(\/v2\.0)?\/keys$/.test(path)) return [200, { keys: [this.key.jwk('publicKey')] }];
    if (!path.startsWith('/oauth2/v2.0/')) return [404, {}];

    if (given.get('client_id') !== this.clientId) return rejection('unauthorized_client', 700016);
    if (given.has('resource')) return rejection('invalid_target', 9010010);
    if (path.endsWith('/token')) return this.redeem(given);
    if (this.getApiScopes(given).length === 0) return rejection('invalid_scope', 70011);
    return path.endsWith('/authorize') ? this.authorize(given) : this.startDevice(given);
  }

  private metadata(version: 1 | 2): object {
    const base = `${this.url}/${this.tenantId}`;
    return {
      issuer: this.getIssuer(this.tenantId, version),
      jwks_uri: `${base}/discovery${version === 2 ? '/v2.0' : ''}/keys`,
      authorization_endpoint: `${base}/oauth2/v2.0/authorize`,
      token_endpoint: `${base}/oauth2/v2.0/token`,
      device_authorization_endpoint: `${base}/oauth2/v2.0/devicecode`,
      token_endpoint_auth_methods_supported: ['client_secret_post', 'private_key_jwt', 'client_secret_basic'],
      response_types_supported: ['code', 'id_token', 'code id_token', 'id_token token'],
      subject_types_supported: ['pairwise'],
      id_token_signing_alg_values_supported: ['RS256'],
      scopes_supported: PERSONAL_SCOPES,
    };
  }

  /** A scope that does not name this app would be one of Microsoft Graph's. */
  private getApiScopes(given: URLSearchParams): string[] {
    return (given.get('scope') ?? '')
      .split(' ')
      .flatMap((scope) => new RegExp(`^${this.clientId}/(.+)`).exec(scope)?.[1] ?? [])
      .map((scope) => (scope === '.default' ? 'access' : scope));
  }

  /** Its registered redirect URI is http://localhost/callback, for which Entra ignores the port. */
  private authorize(given: URLSearchParams): Answer {
    const redirect = given.get('redirect_uri') ?? '';
    if (!/^http:\/\/localhost(:\d+)?\/callback$/.test(redirect)) return rejection('invalid_request', 50011);
    if (given.get('prompt') === 'consent') return rejection('access_denied', 90094);
    const query = new URLSearchParams({ code: this.grant(given), state: given.get('state') ?? '' });
    return [302, {}, { location: `${redirect}?${query.toString()}` }];
  }

  private startDevice(given: URLSearchParams): Answer {
    const code = this.keep(randomUUID());
    this.waitingDevice = [code, given];
    const verification_uri = `${this.url}/devicelogin`;
    return [
      200,
      { device_code: code, user_code: 'GW7KQ2PX', verification_uri, expires_in: 900, interval: 1 },
    ];
  }

  private redeem(given: URLSearchParams): Answer {
    const secret = given.get('code') ?? given.get('refresh_token') ?? given.get('device_code') ?? '';
    const asked = this.grants.get(secret);
    if (!asked && secret === this.waitingDevice?.[0]) return rejection(this.deviceError, 70016);
    if (!asked) return rejection(given.has('device_code') ? 'bad_verification_code' : 'invalid_grant', 70000);
    if (!given.has('refresh_token')) this.grants.delete(secret);
    if (given.has('code')) {
      const challenge = createHash('sha256')
        .update(given.get('code_verifier') ?? '')
        .digest('base64url');
      if (challenge !== asked.get('code_challenge')) return rejection('invalid_grant', 501481);
      if (given.get('redirect_uri') !== asked.get('redirect_uri')) return rejection('invalid_grant', 500112);
    }
    const wants = (scope: string): boolean => asked.get('scope')?.split(' ').includes(scope) ?? false;
    const idToken = { ...this.person, version: 2, claims: { scp: undefined, azp: undefined } } as const;
    return [
      200,
      {
        token_type: 'Bearer',
        expires_in: this.person.seconds ?? 3600,
        access_token: this.mint({ scopes: this.getApiScopes(asked), ...this.person }),
        ...(wants('offline_access') && { refresh_token: this.grant(asked) }),
        ...(wants('openid') && { id_token: this.mint(idToken) }),
      },
    ];
  }

  private grant(asked: URLSearchParams): string {
    const secret = this.keep(randomUUID());
    this.grants.set(secret, asked);
    return secret;
  }

  private keep(secret: string): string {
    this.secrets.push(secret);
    return secret;
  }
}

function rejection(error: string, code: number): Answer {
  return [400, { error, error_description: `AADSTS${code}: The request was rejected.`, error_codes: [code] }];
}
