import { GroundworkError, HostAsUrl } from '@groundwork/contracts';
import { resolvePackagePath } from '@groundwork/files';
import * as z from 'zod';
import { type AuthConfig, AuthMode, EntraId, IssuerUrl, Scope } from './auth-config';
import { type Environment, readVariable } from './read-variable';

interface OidcIssuer {
  readonly kind: 'oidc';
  readonly url: string;
}

export interface EntraTenant {
  readonly kind: 'entra';
  readonly tenantId: string;
  /** The authority host, then the tenant. */
  readonly url: string;
  /** The client id of the app registration that represents Groundwork. */
  readonly apiId: string;
}

export type TrustedIssuer = OidcIssuer | EntraTenant;

export interface AuthSettings extends Pick<
  AuthConfig,
  'resourceIdentifier' | 'requiredScopes' | 'clientId' | 'rolesClaim' | 'groupsClaim'
> {
  readonly mode: z.infer<typeof AuthMode>;
  /** Users sign in at the first issuer. */
  readonly issuers: readonly [TrustedIssuer, ...TrustedIssuer[]];
}

const createListSchema = (item: z.ZodType<string, string>): z.ZodType<string[]> =>
  z
    .string()
    .transform((text) => text.split(/[\s,]+/).filter(Boolean))
    .pipe(z.array(item));

/** Without a mode nothing else is read, since the AZURE_ variables may be there for another program. */
export function resolveAuthSettings(env: Environment, file: AuthConfig): AuthSettings | undefined {
  const mode = readVariable('AUTH_MODE', env, AuthMode) ?? file.mode;
  if (mode === undefined) return undefined;
  const createMissingError = (requirement: string): GroundworkError =>
    new GroundworkError({
      code: 'NOT_CONFIGURED',
      message: `AUTH_MODE=${mode} needs ${requirement}.`,
      suggestion: `Set what is missing, as ${resolvePackagePath('docs', 'sign-in.md')} describes, or unset AUTH_MODE.`,
    });

  const resourceIdentifier = env.RESOURCE_IDENTIFIER?.trim() ?? file.resourceIdentifier;
  const lacksAudience = resourceIdentifier === undefined && mode !== 'LOCAL';
  const [first, ...others] = resolveIssuers(env, file, createMissingError);
  if (!first) {
    throw createMissingError(
      `ALLOWED_ISSUERS${lacksAudience ? ' and RESOURCE_IDENTIFIER' : ''}, or for Entra AZURE_TENANT_ID and AZURE_CLIENT_ID`,
    );
  }
  if (lacksAudience && [first, ...others].some(({ kind }) => kind === 'oidc'))
    throw createMissingError('RESOURCE_IDENTIFIER, the audience that tokens must name');
  const scopes = readVariable('REQUIRED_SCOPES', env, createListSchema(Scope)) ?? file.requiredScopes;
  return {
    mode,
    issuers: [first, ...others],
    resourceIdentifier,
    // Entra's portal shows a scope after its App ID URI, and a token has the name alone.
    requiredScopes:
      first.kind === 'entra' ? scopes.map((scope) => scope.replace(/^\w+:\/\/.*\//, '')) : scopes,
    clientId:
      env.OIDC_CLIENT_ID?.trim() ?? file.clientId ?? (first.kind === 'entra' ? first.apiId : undefined),
    rolesClaim: file.rolesClaim,
    groupsClaim: file.groupsClaim,
  };
}

/** An issuer list excludes AZURE_TENANT_ID, which Kubernetes on Azure sets in pods for unrelated purposes. */
function resolveIssuers(
  env: Environment,
  { allowedIssuers, entra }: AuthConfig,
  createMissingError: (requirement: string) => GroundworkError,
): TrustedIssuer[] {
  const authority = (readVariable('AZURE_AUTHORITY_HOST', env, HostOrUrl) ?? entra.authorityHost).replace(
    /\/+$/,
    '',
  );
  const tenant = (tenantId: string): EntraTenant => {
    const apiId = readVariable('AZURE_CLIENT_ID', env, EntraId) ?? entra.clientId;
    if (apiId === undefined)
      throw createMissingError("AZURE_CLIENT_ID, the client id of Groundwork's app registration");
    return { kind: 'entra', tenantId, url: `${authority}/${tenantId}`, apiId };
  };

  const listed = readVariable('ALLOWED_ISSUERS', env, createListSchema(IssuerUrl)) ?? allowedIssuers;
  if (listed.length === 0) {
    const tenantId = readVariable('AZURE_TENANT_ID', env, EntraId) ?? entra.tenantId;
    return tenantId === undefined ? [] : [tenant(tenantId)];
  }
  return listed.map((url) => {
    const { origin, pathname } = new URL(url);
    if (![authority, 'https://sts.windows.net'].includes(origin)) return { kind: 'oidc', url };
    const tenantId = EntraId.safeParse(pathname.split('/')[1]).data;
    // No token is issued in the name of `common`, `organizations` or a domain, so every one would be rejected.
    if (tenantId === undefined) throw createMissingError(`the ID of a tenant, a GUID, in the issuer ${url}`);
    return tenant(tenantId);
  });
}

/** Azure's own libraries take this variable with or without a scheme. */
const HostOrUrl = HostAsUrl.pipe(IssuerUrl);
