import { timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { InvalidTokenError, LocalLogin, looksLikeJwt, TokenCache } from '@groundwork/auth';
import type { Caller } from '@groundwork/calls';
import type { Settings } from '@groundwork/config';
import { LOOPBACK_HOSTS } from '@groundwork/contracts';
import type { Logger } from '@groundwork/telemetry';
import { type GatewayAddresses, parseHostname } from './addresses';
import { HttpError } from './http-error';
import { ProtectedResource } from './protected-resource';

export interface Authentication {
  readonly caller: Caller;
  /** When the credential expires, in milliseconds since the Unix epoch. */
  readonly expiresAt?: number;
}

const STATIC_TOKEN_AUTHENTICATION: Authentication = { caller: { id: 'token', local: false } };
const PROXY_HEADERS = ['forwarded', 'x-forwarded-for', 'x-forwarded-host', 'x-real-ip', 'via'];

/** Authenticates HTTP requests and identifies their callers. */
export class Authenticator {
  /** Defined when AUTH_MODE is CLOUD or AUTO. */
  readonly jwtAuth: { readonly tokens: TokenCache; readonly resource: ProtectedResource } | undefined;
  /** Defined when AUTH_MODE is LOCAL or AUTO. */
  private readonly localLogin: LocalLogin | undefined;
  private readonly token: Buffer;

  constructor(
    token: string,
    addresses: GatewayAddresses,
    settings: Settings,
    private readonly log: Logger,
    private readonly onOperator: (caller: Caller) => void,
  ) {
    const { signIn } = settings;
    this.token = Buffer.from(token);
    if (signIn && signIn.mode !== 'LOCAL')
      this.jwtAuth = { tokens: new TokenCache(signIn), resource: new ProtectedResource(signIn, addresses) };
    if (signIn && signIn.mode !== 'CLOUD') this.localLogin = new LocalLogin(signIn, settings, log);
  }

  /** Returns synchronously when possible, because it runs for every call. */
  authenticate(request: IncomingMessage): Authentication | Promise<Authentication> {
    const { headers } = request;
    const { jwtAuth: jwts, localLogin } = this;
    if (!jwts) {
      this.requireStaticToken(headers);
      return localLogin ? this.authenticateOperator(localLogin) : STATIC_TOKEN_AUTHENTICATION;
    }

    const bearerToken = getBearerToken(headers);
    if (bearerToken === undefined)
      throw jwts.resource.toHttpError(
        new InvalidTokenError('missing', 'The bearer token is missing.'),
        headers,
      );
    if (
      localLogin &&
      this.isStaticToken(bearerToken) &&
      !looksLikeJwt(bearerToken) &&
      isDirectLoopbackRequest(request)
    )
      return this.authenticateOperator(localLogin);
    const authResult = jwts.tokens.identify(bearerToken);
    if (!(authResult instanceof Promise)) return authResult;
    return authResult.catch((error: unknown) => {
      const rejection = jwts.resource.toHttpError(error, headers);
      this.log[rejection.status === 503 ? 'warn' : 'debug']({ status: rejection.status }, rejection.message);
      throw rejection;
    });
  }

  /** Guards endpoints that only the operator may read. In every AUTH_MODE, a valid JWT is not sufficient. */
  requireStaticToken(headers: IncomingHttpHeaders): void {
    const bearerToken = getBearerToken(headers);
    if (bearerToken === undefined)
      throw createUnauthorizedError('The request has no bearer token.', 'Bearer');
    if (!this.isStaticToken(bearerToken))
      throw createUnauthorizedError('The bearer token is wrong.', 'Bearer error="invalid_token"');
  }

  /**
   * The holder of the static token is the operator. The local login supplies the identity, and no access rule applies.
   */
  private async authenticateOperator(localLogin: LocalLogin): Promise<Authentication> {
    const { signedIn, ...caller } = await localLogin.getCaller();
    this.onOperator(caller);
    return { caller };
  }

  private isStaticToken(bearerToken: string): boolean {
    if (bearerToken.length > this.token.length) return false;
    const bytes = Buffer.from(bearerToken);
    return bytes.length === this.token.length && timingSafeEqual(bytes, this.token);
  }
}

function getBearerToken({ authorization = '' }: IncomingHttpHeaders): string | undefined {
  return /^Bearer /i.test(authorization) ? authorization.slice('Bearer '.length).trimStart() : undefined;
}

/** Also checks the headers, because a local proxy connects from loopback on behalf of remote clients. */
function isDirectLoopbackRequest({ socket, headers }: IncomingMessage): boolean {
  return (
    /^(::1$|(::ffff:)?127\.)/.test(socket.remoteAddress ?? '') &&
    LOOPBACK_HOSTS.includes(parseHostname(headers.host)) &&
    !PROXY_HEADERS.some((name) => name in headers)
  );
}

function createUnauthorizedError(message: string, challenge: string): HttpError {
  return new HttpError(
    401,
    {
      code: 'AUTH_FAILED',
      message,
      suggestion:
        'Send "Authorization: Bearer <token>" with the gateway\'s GROUNDWORK_TOKEN, or else the content of the file "token" in its state directory.',
    },
    { 'www-authenticate': challenge },
  );
}
