import type { Caller } from '@groundwork/calls';
import type { AuthSettings, TrustedIssuer } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import { errors, jwtVerify } from 'jose';
import { type Claims, createWrongIssuerError, decodeClaims, toCaller } from './claims';
import { InvalidTokenError } from './invalid-token-error';
import { IssuerKeys } from './issuer-keys';

/** Only public-key algorithms are allowed: with HMAC, the published key would act as the secret. */
const ALGORITHMS = ['RS', 'PS', 'ES'].flatMap((family) => [256, 384, 512].map((bits) => `${family}${bits}`));
/** The tolerance for an issuer whose clock is ahead. It does not apply to the expiry. */
const CLOCK_SKEW_SECONDS = 120;

export interface VerifiedToken {
  readonly caller: Caller;
  /** In milliseconds since the Unix epoch. */
  readonly expiresAt: number;
}

/** Verifies a JWT. Throws InvalidTokenError, or SERVICE_UNAVAILABLE if the issuer's keys cannot be fetched. */
export class TokenVerifier {
  /** Keyed by discovery URL. */
  private readonly keys = new Map<string, IssuerKeys>();

  constructor(private readonly settings: AuthSettings) {}

  async verify(token: string): Promise<VerifiedToken> {
    const claims = decodeClaims(token);
    const { issuer, keys } = this.resolveIssuer(claims.iss);
    const { resourceIdentifier, requiredScopes } = this.settings;
    const audience = [
      ...(resourceIdentifier === undefined ? [] : [resourceIdentifier]),
      ...(issuer.kind === 'entra' ? [issuer.apiId, `api://${issuer.apiId}`] : []),
    ];
    await jwtVerify(token, keys.getKey, {
      algorithms: [...ALGORITHMS, 'EdDSA', 'Ed25519'],
      audience,
      clockTolerance: CLOCK_SKEW_SECONDS,
    }).catch((error: unknown) => {
      throw toTokenError(error);
    });
    if ((await keys.getKeySet()).issuer !== claims.iss) throw createWrongIssuerError();
    const expiresAt = claims.exp * 1000;
    if (expiresAt <= Date.now()) throw createExpiredError();

    const caller = toCaller(claims, issuer, this.settings);
    if (issuer.kind === 'entra' && isApplication(claims)) requireRole(caller);
    else requireScopes(caller, requiredScopes);
    return { caller, expiresAt };
  }

  /** `iss` only selects one of the configured issuers. It is never fetched as a URL. */
  private resolveIssuer(iss: string): { issuer: TrustedIssuer; keys: IssuerKeys } {
    for (const issuer of this.settings.issuers) {
      const url = getDiscoveryUrl(issuer, iss);
      if (url === undefined) continue;
      const keys = this.keys.get(url) ?? new IssuerKeys(url);
      this.keys.set(url, keys);
      return { issuer, keys };
    }
    throw createWrongIssuerError();
  }
}

/**
 * The host in a v1 token's issuer depends on the Azure cloud, so it is checked later against the discovery document.
 */
function getDiscoveryUrl(issuer: TrustedIssuer, iss: string): string | undefined {
  const { url } = issuer;
  if (issuer.kind === 'oidc') return url.replace(/\/$/, '') === iss.replace(/\/$/, '') ? url : undefined;
  if (iss.endsWith(`/${issuer.tenantId}/v2.0`)) return `${url}/v2.0`;
  return iss.endsWith(`/${issuer.tenantId}/`) ? url : undefined;
}

/** Entra's ID tokens have the same audience and may also have roles, but have no `azp` or `appid` claim. */
function isApplication({ scp, azp, appid }: Claims): boolean {
  if (scp !== undefined) return false;
  if ((azp ?? appid) !== undefined) return true;
  throw new InvalidTokenError(
    'malformed',
    'The token is malformed: it is an ID token, and not an access token.',
  );
}

/** Every app in a tenant can obtain a token for every other app. Only a role shows that access was granted. */
function requireRole({ signedIn }: Caller): void {
  if (signedIn?.roles.length) return;
  throw new InvalidTokenError(
    'insufficient_scope',
    'The token has too little scope: an application needs a role.',
  );
}

function requireScopes({ signedIn }: Caller, required: readonly string[]): void {
  const missingScopes = required.filter((scope) => !signedIn?.scopes.includes(scope));
  if (missingScopes.length === 0) return;
  throw new InvalidTokenError(
    'insufficient_scope',
    `The token has too little scope: it lacks ${missingScopes.join(', ')}.`,
  );
}

function createExpiredError(): InvalidTokenError {
  return new InvalidTokenError('expired', 'The token has expired.');
}

/** jose's errors contain the token's claims, so `error` is not attached as a cause. */
function toTokenError(error: unknown): GroundworkError {
  if (error instanceof GroundworkError) return error;
  if (error instanceof errors.JWTExpired) return createExpiredError();
  if (error instanceof errors.JWTClaimValidationFailed && error.claim === 'aud')
    return new InvalidTokenError(
      'wrong_audience',
      'The token has the wrong audience: it is for another API.',
    );
  if (error instanceof errors.JWTClaimValidationFailed && error.claim === 'nbf')
    return new InvalidTokenError('not_yet_valid', 'The token is not valid yet.');
  const malformedErrorTypes = [errors.JWSInvalid, errors.JWTInvalid, errors.JWTClaimValidationFailed];
  return malformedErrorTypes.some((errorType) => error instanceof errorType)
    ? new InvalidTokenError('malformed', 'The token is malformed.')
    : new InvalidTokenError(
        'bad_signature',
        "The token has a bad signature: it is not by one of the issuer's keys.",
      );
}
