import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { InvalidTokenError } from '@groundwork/auth';
import type { AuthSettings, EntraTenant } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import { type GatewayAddresses, parseHttpUrl } from './addresses';
import type { PublicResponse } from './entra-bridge';
import { HttpError } from './http-error';

const METADATA_PATH = '/.well-known/oauth-protected-resource';

/**
 * The gateway as an OAuth protected resource (RFC 9728 and 6750). It tells a client where to sign in and why a token
 * was rejected.
 */
export class ProtectedResource {
  private readonly bridgedTenant: EntraTenant | undefined;

  constructor(
    private readonly signIn: AuthSettings,
    private readonly addresses: GatewayAddresses,
  ) {
    const [primaryIssuer] = signIn.issuers;
    if (primaryIssuer.kind === 'entra') this.bridgedTenant = primaryIssuer;
  }

  /** Serves the OAuth endpoints, which need no credential. Returns undefined for any other `path`. */
  async handleRequest(path: string, request: IncomingMessage): Promise<PublicResponse | undefined> {
    const endpoint = this.addresses.getEndpointUrl(request.headers);
    if (path === METADATA_PATH || path.startsWith(`${METADATA_PATH}/`))
      return { status: 200, body: this.createMetadata(endpoint) };
    if (!this.bridgedTenant) return undefined;
    // Imported lazily, because it loads an HTTP client that would slow start-up.
    const { EntraBridge } = await import('./entra-bridge');
    return new EntraBridge(this.bridgedTenant, this.signIn).handleRequest(path, request, endpoint.origin);
  }

  /** Converts a token verification error to an HttpError. Rethrows `error` if it is not a GroundworkError. */
  toHttpError(error: unknown, headers: IncomingHttpHeaders): HttpError {
    if (!(error instanceof GroundworkError)) throw error;
    if (!(error instanceof InvalidTokenError))
      return new HttpError(503, error.toPayload(), { 'retry-after': '5' });

    const { reason, message } = error;
    const { origin, pathname } = this.addresses.getEndpointUrl(headers);
    const lacksScope = reason === 'insufficient_scope';
    const challenge = Object.entries({
      // RFC 6750 defines no error code for a request without a credential.
      ...(reason !== 'missing' && {
        error: lacksScope ? reason : 'invalid_token',
        error_description: message,
      }),
      resource_metadata: `${origin}${METADATA_PATH}${pathname}`,
      scope: this.signIn.requiredScopes.join(' '),
    }).flatMap(([name, value]) => (value ? [`${name}="${value}"`] : []));
    return new HttpError(lacksScope ? 403 : 401, error.toPayload(), {
      'www-authenticate': `Bearer ${challenge.join(', ')}`,
    });
  }

  private createMetadata(endpoint: URL): object {
    const { issuers, resourceIdentifier, requiredScopes } = this.signIn;
    return {
      // A client requests this value as the token's audience, but only if it matches the URL that the client uses.
      resource: !this.bridgedTenant && parseHttpUrl(resourceIdentifier) ? resourceIdentifier : endpoint.href,
      resource_name: 'Groundwork',
      authorization_servers: [
        ...(this.bridgedTenant ? [endpoint.origin] : []),
        ...issuers.filter(({ kind }) => kind === 'oidc').map(({ url }) => url),
      ],
      bearer_methods_supported: ['header'],
      ...(requiredScopes.length > 0 && { scopes_supported: requiredScopes }),
    };
  }
}
