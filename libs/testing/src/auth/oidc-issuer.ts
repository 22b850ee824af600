import { randomUUID } from 'node:crypto';
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import type { Configuration, default as Provider } from 'oidc-provider';
import { serveOnLoopback } from '../loopback-server';
import { createLifetimeClaims, SigningKey, type TokenClaims } from './signing-keys';

const DAY = 86_400;
const API_SCOPES = 'groundwork extra';

/**
 * A real `oidc-provider` on loopback, with client registration, device codes and revocation. A refresh token
 * works once, and using it again ends the whole sign-in. Only its log-in page is replaced: `person` always agrees.
 */
export class OidcIssuer {
  readonly key = new SigningKey();
  /** The user of the next sign-in, and the claims of that user's tokens. */
  person: TokenClaims & { sub: string } = { sub: 'ada' };
  tokenSeconds = 3600;
  /** The type of each successful grant. */
  readonly grants: string[] = [];
  /** Every token that has been issued. */
  readonly secrets: string[] = [];
  revocations = 0;
  url = '';
  stop = (): void => undefined;

  static async start(): Promise<OidcIssuer> {
    const { default: Provider } = await import('oidc-provider');
    const issuer = new OidcIssuer();
    const listener: RequestListener = (request, response) =>
      void (request.url?.startsWith('/interaction/')
        ? issuer.agree(provider, request, response)
        : serve(request, response));
    Object.assign(issuer, await serveOnLoopback(listener));
    const provider = new Provider(issuer.url, issuer.configuration());
    provider.on('grant.revoked', () => issuer.revocations++);
    provider.on('grant.success', ({ oidc, body }) => {
      issuer.grants.push(String(oidc.params?.grant_type));
      const fields = Object.entries(body ?? {});
      issuer.secrets.push(
        ...fields.flatMap(([name, value]) => (name.endsWith('_token') ? [String(value)] : [])),
      );
    });
    // A device that is not told how often to ask waits five seconds.
    provider.use(async (context, next) => {
      await next();
      if (context.path === '/device/auth' && context.status === 200)
        Object.assign(context.body as object, { interval: 1 });
    });
    const serve = provider.callback();
    return issuer;
  }

  /** The environment variables that make Groundwork trust this issuer. */
  env(resource: string, mode = 'CLOUD'): Record<string, string> {
    return { AUTH_MODE: mode, ALLOWED_ISSUERS: this.url, RESOURCE_IDENTIFIER: resource };
  }

  mint(resource: string, claims: TokenClaims = {}): string {
    const usual = { iss: this.url, aud: resource, scope: 'groundwork', jti: randomUUID() };
    return this.key.sign({ ...usual, ...createLifetimeClaims(this.tokenSeconds), ...this.person, ...claims });
  }

  private configuration(): Configuration {
    const tokenSeconds = (): number => this.tokenSeconds;
    return {
      jwks: { keys: [this.key.jwk('privateKey')] },
      cookies: { keys: [randomUUID()] },
      scopes: ['openid', 'offline_access', ...API_SCOPES.split(' ')],
      claims: { openid: ['sub'], profile: ['preferred_username'] },
      findAccount: (_context, accountId) => ({ accountId, claims: () => this.person }),
      extraTokenClaims: () => this.person,
      // It would otherwise fetch whatever address a client registers.
      fetch: () => Promise.reject(new Error('This issuer makes no requests.')),
      renderError: (context, error) => void (context.body = error),
      ttl: {
        AccessToken: tokenSeconds,
        IdToken: tokenSeconds,
        ...{ RefreshToken: DAY, Grant: DAY, Session: DAY, Interaction: DAY, DeviceCode: DAY },
      },
      features: {
        devInteractions: { enabled: false },
        registration: { enabled: true },
        revocation: { enabled: true, allowedPolicy: () => true },
        deviceFlow: {
          enabled: true,
          userCodeConfirmSource: (context, form) => void (context.body = form),
          successSource: (context) => void (context.body = 'Signed in.'),
        },
        resourceIndicators: {
          useGrantedResource: () => true,
          getResourceServerInfo: (_context, audience) => ({
            audience,
            scope: API_SCOPES,
            accessTokenFormat: 'jwt',
          }),
        },
      },
    };
  }

  private async agree(provider: Provider, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { params } = await provider.interactionDetails(request, response);
    const accountId = this.person.sub;
    const grant = new provider.Grant({ accountId, clientId: String(params.client_id) });
    grant.addOIDCScope(String(params.scope));
    if (typeof params.resource === 'string') grant.addResourceScope(params.resource, String(params.scope));
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  }
}
