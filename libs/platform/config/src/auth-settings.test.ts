import { AuthConfig } from './auth-config';
import { resolveAuthSettings } from './auth-settings';

const TENANT = '11111111-2222-3333-4444-555555555555';
const APP = 'aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee';
const ISSUER = 'https://id.example.com';
const read = (env, file = {}) => resolveAuthSettings(env, AuthConfig.parse(file));

it('reads nothing without a mode, whatever Azure variables are about', () => {
  expect(read({ AZURE_TENANT_ID: 'example.onmicrosoft.com' })).toBeUndefined();
});

it.each([
  [{ AUTH_MODE: 'cloud' }, 'needs ALLOWED_ISSUERS and RESOURCE_IDENTIFIER, or for Entra AZURE_TENANT_ID'],
  [{ AUTH_MODE: 'Local' }, 'needs ALLOWED_ISSUERS, or'],
  [{ AUTH_MODE: 'AUTO', ALLOWED_ISSUERS: ISSUER }, 'needs RESOURCE_IDENTIFIER'],
  [{ AUTH_MODE: 'CLOUD', ALLOWED_ISSUERS: ' , ', RESOURCE_IDENTIFIER: 'x' }, 'needs ALLOWED_ISSUERS'],
  [{ AUTH_MODE: 'CLOUD', AZURE_TENANT_ID: TENANT }, 'needs AZURE_CLIENT_ID'],
  [
    { AUTH_MODE: 'CLOUD', AZURE_TENANT_ID: 'common', AZURE_CLIENT_ID: APP },
    'AZURE_TENANT_ID: expected the ID',
  ],
  [
    { AUTH_MODE: 'CLOUD', ALLOWED_ISSUERS: 'http://id.example.com' },
    'ALLOWED_ISSUERS: expected an https URL',
  ],
  [{ AUTH_MODE: 'LOCAL', ALLOWED_ISSUERS: ISSUER, REQUIRED_SCOPES: 'a"b' }, 'REQUIRED_SCOPES'],
  [
    { AUTH_MODE: 'LOCAL', ALLOWED_ISSUERS: 'https://login.microsoftonline.com/common/v2.0' },
    'the ID of a tenant',
  ],
  [{ AUTH_MODE: 'none' }, 'AUTH_MODE'],
])('rejects %j', (env, message) => {
  expect(() => read(env)).toThrow(message);
});

it('needs only the tenant and the client for Entra, in any cloud', () => {
  const env = { AUTH_MODE: 'cloud', AZURE_TENANT_ID: TENANT, AZURE_CLIENT_ID: APP.toUpperCase() };
  expect(read(env)).toMatchObject({
    mode: 'CLOUD',
    clientId: APP,
    issuers: [{ kind: 'entra', apiId: APP, url: `https://login.microsoftonline.com/${TENANT}` }],
  });
  expect(read({ ...env, AZURE_AUTHORITY_HOST: 'login.microsoftonline.us/' }).issuers[0].url).toBe(
    `https://login.microsoftonline.us/${TENANT}`,
  );
});

it("takes an Entra scope as the portal shows it, and leaves another issuer's whole", () => {
  const env = {
    AUTH_MODE: 'LOCAL',
    REQUIRED_SCOPES: `api://${APP}/access https://tools.example.com/mcp/a.b c`,
  };
  expect(read({ ...env, AZURE_TENANT_ID: TENANT, AZURE_CLIENT_ID: APP }).requiredScopes).toEqual([
    'access',
    'a.b',
    'c',
  ]);
  expect(read({ ...env, ALLOWED_ISSUERS: ISSUER }).requiredScopes.join(' ')).toBe(env.REQUIRED_SCOPES);
});

it('trusts only the listed issuers when there is a list, and knows Entra among them', () => {
  const env = { AUTH_MODE: 'CLOUD', RESOURCE_IDENTIFIER: 'x', AZURE_TENANT_ID: TENANT, AZURE_CLIENT_ID: APP };
  expect(read({ ...env, ALLOWED_ISSUERS: ISSUER }).issuers).toEqual([{ kind: 'oidc', url: ISSUER }]);
  expect(
    read({ ...env, ALLOWED_ISSUERS: `https://sts.windows.net/${APP}/, ${ISSUER}/${TENANT}/v2.0` }).issuers,
  ).toMatchObject([{ kind: 'entra', tenantId: APP }, { kind: 'oidc' }]);
});

it('takes the same from the file, below the environment', () => {
  const file = { mode: 'local', allowedIssuers: [ISSUER], requiredScopes: ['a'] };
  expect(read({ REQUIRED_SCOPES: 'b c' }, file)).toMatchObject({ mode: 'LOCAL', requiredScopes: ['b', 'c'] });
});
