import { isPrivateChannel } from '@groundwork/contracts';
import * as z from 'zod';

export const AuthMode = z
  .string()
  .toUpperCase()
  .pipe(z.enum(['CLOUD', 'LOCAL', 'AUTO']));

export const IssuerUrl = z
  .string()
  .refine((url) => isPrivateChannel(url) && !/[?#]/.test(url), 'expected an https URL, or http on loopback');

export const EntraId = z.guid('expected the ID, a GUID, as the app registration shows it').toLowerCase();

/** RFC 6749's characters for a scope, which are also safe in a header. */
export const Scope = z.string().regex(/^[!#-[\]-~]+$/, 'expected the name of a scope');

export const AuthConfig = z.strictObject({
  mode: AuthMode.optional().describe('`CLOUD`, `LOCAL` or `AUTO`, as `AUTH_MODE`.'),
  allowedIssuers: z.array(IssuerUrl).default([]).describe('As `ALLOWED_ISSUERS`.'),
  resourceIdentifier: z.string().min(1).optional().describe('As `RESOURCE_IDENTIFIER`.'),
  requiredScopes: z.array(Scope).default([]).describe('As `REQUIRED_SCOPES`.'),
  clientId: z.string().min(1).optional().describe('As `OIDC_CLIENT_ID`.'),
  rolesClaim: z
    .string()
    .default('roles')
    .describe("The claim that lists a caller's roles. Dots select a nested claim."),
  groupsClaim: z.string().default('groups').describe("The claim that lists a caller's groups."),
  entra: z
    .strictObject({
      tenantId: EntraId.optional().describe('As `AZURE_TENANT_ID`.'),
      clientId: EntraId.optional().describe('As `AZURE_CLIENT_ID`.'),
      authorityHost: IssuerUrl.default('https://login.microsoftonline.com').describe(
        'As `AZURE_AUTHORITY_HOST`.',
      ),
    })
    .prefault({}),
});
export type AuthConfig = z.infer<typeof AuthConfig>;
