import type { Caller } from '@groundwork/calls';
import type { AuthSettings, TrustedIssuer } from '@groundwork/config';
import { tryParseJson } from '@groundwork/json';
import * as z from 'zod';
import { InvalidTokenError } from './invalid-token-error';

const Text = z.string().min(1).optional().catch(undefined);
const Claims = z.looseObject({
  iss: z.string(),
  exp: z.number(),
  sub: Text,
  oid: Text,
  tid: Text,
  azp: Text,
  appid: Text,
  client_id: Text,
  preferred_username: Text,
  upn: Text,
  unique_name: Text,
  email: Text,
  name: Text,
});
export type Claims = z.infer<typeof Claims>;

const Names = z.union([z.array(z.string()), z.string().transform((name) => [name])]).catch([]);
const Fields = z.record(z.string(), z.unknown()).catch({});

export function looksLikeJwt(token: string): boolean {
  return /^eyJ[\w-]*\./.test(token);
}

/** Decodes the claims of `token` without verifying them. */
export function decodeClaims(token: string): Claims {
  const claims = tryDecodeClaims(token);
  if (claims) return claims;
  throw new InvalidTokenError(
    'malformed',
    'The token is malformed: it is not a JWT with an issuer and an expiry.',
  );
}

/** Returns the account name to show to the user, or undefined for an opaque token. */
export function getDisplayName(token: string): string | undefined {
  const claims = tryDecodeClaims(token);
  return claims && getNameClaim(claims);
}

function tryDecodeClaims(token: string): Claims | undefined {
  const [, payload = '', ...rest] = token.split('.');
  return rest.length === 1
    ? Claims.safeParse(tryParseJson(Buffer.from(payload, 'base64url').toString())).data
    : undefined;
}

function getNameClaim({
  preferred_username,
  upn,
  unique_name,
  email,
  name,
  sub,
  client_id,
}: Claims): string | undefined {
  return preferred_username ?? upn ?? unique_name ?? email ?? name ?? sub ?? client_id;
}

export function toCaller(claims: Claims, issuer: TrustedIssuer, settings: AuthSettings): Caller {
  return {
    id: getCallerId(claims, issuer),
    local: false,
    name: getNameClaim(claims),
    signedIn: {
      roles: getClaimValues(claims, settings.rolesClaim),
      groups: getClaimValues(claims, settings.groupsClaim),
      scopes: Names.parse(claims.scp ?? claims.scope).flatMap((scopes) => scopes.match(/\S+/g) ?? []),
      groupsLeftOut: 'groups' in Fields.parse(claims._claim_names) || Boolean(claims.hasgroups),
    },
  };
}

/**
 * Entra callers are identified by `oid`, because `sub` differs for each app. An issuer URL has no fragment, so ids of
 * the form `iss#subject` cannot collide.
 */
function getCallerId({ iss, sub, oid, tid, client_id }: Claims, issuer: TrustedIssuer): string {
  const subject = issuer.kind === 'entra' ? oid : (sub ?? client_id);
  if (subject === undefined)
    throw new InvalidTokenError('malformed', 'The token is malformed: it names no subject.');
  if (issuer.kind === 'oidc') return `${iss}#${subject}`;
  if (tid === issuer.tenantId) return `entra:${tid}:${subject}`;
  throw createWrongIssuerError();
}

export function createWrongIssuerError(): InvalidTokenError {
  return new InvalidTokenError(
    'wrong_issuer',
    'The token has the wrong issuer: not one that this gateway trusts.',
  );
}

/**
 * Tries `claim` as a literal key first, because Auth0's claim names are URLs with dots. Then tries it as a path, as in
 * Keycloak's `realm_access.roles`.
 */
function getClaimValues(claims: Claims, claim: string): string[] {
  return Names.parse(
    claims[claim] ?? claim.split('.').reduce<unknown>((value, key) => Fields.parse(value)[key], claims),
  );
}
