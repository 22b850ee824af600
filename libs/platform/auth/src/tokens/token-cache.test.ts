import { createHmac, randomUUID } from 'node:crypto';
import { loadSettings } from '@groundwork/config';
import { createTempDirectory, encodeJwtPart, FakeEntra, OidcIssuer, SigningKey } from '@groundwork/testing';
import * as fc from 'fast-check';
import { TokenCache } from './token-cache';

const { jest } = import.meta;
const RESOURCE = 'https://tools.example.com/mcp';
let entra, oidc;
beforeAll(async () => ([entra, oidc] = await Promise.all([FakeEntra.start(), OidcIssuer.start()])));
afterAll(() => [entra, oidc].forEach((issuer) => issuer.stop()));
afterEach(() => {
  jest.restoreAllMocks();
  entra.down = false;
});

async function createTokenCache(env, config = {}) {
  const home = createTempDirectory({ 'config.yaml': JSON.stringify({ signIn: config }) });
  return new TokenCache((await loadSettings({}, { GROUNDWORK_HOME: home, ...env })).signIn);
}
const getAuthOutcome = (tokens, token) =>
  Promise.resolve(tokens.identify(token)).then(
    () => 'accepted',
    (error) => error.reason ?? error.code,
  );
function advanceMinutes(minutes) {
  const futureTime = Date.now() + minutes * 60_000;
  jest.spyOn(Date, 'now').mockReturnValue(futureTime);
}

describe('with Entra', () => {
  let tokens;
  beforeEach(async () => (tokens = await createTokenCache({ ...entra.env(), REQUIRED_SCOPES: 'access' })));
  const identifyCaller = async (token) => (await tokens.identify(entra.mint(token))).caller;
  const mintPayload = () => entra.mint().split('.')[1];

  it('identifies the same user from v1 and v2 tokens, and distinguishes users', async () => {
    const ada = await identifyCaller({ roles: ['Developer'], groups: ['g1'] });
    expect(ada).toEqual({
      id: expect.stringContaining(entra.tenantId),
      local: false,
      name: 'ada@example.com',
      signedIn: { roles: ['Developer'], groups: ['g1'], scopes: ['access'], groupsLeftOut: false },
    });
    expect(await identifyCaller({ roles: ['Developer'], groups: ['g1'], version: 1 })).toEqual(ada);
    expect((await identifyCaller({ user: 'bob' })).id).not.toBe(ada.id);
  });

  it('accepts an application that has a role, and flags a groups overage', async () => {
    expect((await identifyCaller({ application: true, roles: ['Robot'] })).signedIn.roles).toEqual(['Robot']);
    const groups = Array.from({ length: 201 }, () => randomUUID());
    expect((await identifyCaller({ groups })).signedIn).toMatchObject({ groups: [], groupsLeftOut: true });
  });

  it.each([
    ['alg: none', 'bad_signature', () => `${encodeJwtPart({ alg: 'none' })}.${mintPayload()}.`],
    [
      'an HMAC made with the public key',
      'bad_signature',
      () => {
        const signed = `${encodeJwtPart({ alg: 'HS256', kid: entra.key.kid })}.${mintPayload()}`;
        const secret = entra.key.publicKey.export({ type: 'spki', format: 'pem' });
        return `${signed}.${createHmac('sha256', secret).update(signed).digest('base64url')}`;
      },
    ],
    ['another tenant', 'wrong_issuer', () => entra.mint({ tenantId: randomUUID() })],
    ['another tenant in tid alone', 'wrong_issuer', () => entra.mint({ claims: { tid: randomUUID() } })],
    [
      'a look-alike issuer',
      'wrong_issuer',
      () => entra.mint({ claims: { iss: `${oidc.url}/${entra.tenantId}/` } }),
    ],
    ['another API', 'wrong_audience', () => entra.mint({ claims: { aud: randomUUID() } })],
    ['no audience', 'wrong_audience', () => entra.mint({ claims: { aud: undefined } })],
    ['a token that has just expired', 'expired', () => entra.mint({ seconds: -1 })],
    ['a token that expired long ago', 'expired', () => entra.mint({ seconds: -9000 })],
    ['no expiry', 'malformed', () => entra.mint({ claims: { exp: undefined } })],
    [
      'a token for tomorrow',
      'not_yet_valid',
      () => entra.mint({ claims: { nbf: Date.now() / 1000 + 86_400 } }),
    ],
    ['another scope', 'insufficient_scope', () => entra.mint({ scopes: ['other'], roles: ['access'] })],
    ['an application with no role', 'insufficient_scope', () => entra.mint({ application: true })],
    [
      'an ID token',
      'malformed',
      () => entra.mint({ roles: ['Admin'], claims: { scp: undefined, azp: undefined } }),
    ],
    ['no subject', 'malformed', () => entra.mint({ claims: { oid: undefined } })],
  ])('rejects %s as %s', async (_what, reason, token) => {
    expect(await getAuthOutcome(tokens, token())).toBe(reason);
  });

  it('rejects a cached token whose claims were modified', async () => {
    const token = entra.mint();
    await tokens.identify(token);
    const offsets = fc.integer({ min: token.indexOf('.'), max: token.lastIndexOf('.') });
    await fc.assert(
      fc.property(offsets, fc.string(), async (offset, text) => {
        const changed = token.slice(0, offset) + text + token.slice(offset + 1);
        fc.pre(changed !== token);
        expect(['malformed', 'bad_signature', 'wrong_issuer']).toContain(
          await getAuthOutcome(tokens, changed),
        );
      }),
      { seed: 7 },
    );
  });

  it('returns the same caller synchronously for a cached token, until it expires', async () => {
    const token = entra.mint({ seconds: 480 });
    const { caller } = await tokens.identify(token);
    expect(tokens.identify(token).caller).toBe(caller);
    advanceMinutes(6);
    expect((await tokens.identify(token)).caller).toBe(caller);
    advanceMinutes(3);
    expect(await getAuthOutcome(tokens, token)).toBe('expired');
  });

  it('accepts a new key immediately, and stops trusting the withdrawn key', async () => {
    const oldToken = entra.mint();
    await tokens.identify(oldToken);
    entra.rotateKey();
    expect(await getAuthOutcome(tokens, entra.mint())).toBe('accepted');
    advanceMinutes(6);
    expect(await getAuthOutcome(tokens, oldToken)).toBe('bad_signature');
  });

  it('fetches the key set once for concurrent tokens with unknown keys', async () => {
    await tokens.identify(entra.mint());
    const claims = JSON.parse(Buffer.from(mintPayload(), 'base64url').toString());
    const unknownKey = new SigningKey();
    const forgedTokens = Array.from({ length: 30 }, (_, uti) => unknownKey.sign({ ...claims, uti }));
    entra.paths.length = 0;
    expect(new Set(await Promise.all(forgedTokens.map((token) => getAuthOutcome(tokens, token))))).toEqual(
      new Set(['bad_signature']),
    );
    expect(entra.paths).toHaveLength(2);
  });

  it('rejects every token while the key set is expired and the issuer is down, then recovers', async () => {
    entra.down = true;
    expect(await getAuthOutcome(tokens, entra.mint())).toBe('SERVICE_UNAVAILABLE');
    entra.down = false;
    expect(await getAuthOutcome(tokens, entra.mint())).toBe('accepted');
    entra.down = true;
    const token = entra.mint();
    expect(await getAuthOutcome(tokens, token)).toBe('accepted');
    advanceMinutes(11);
    expect(await getAuthOutcome(tokens, token)).toBe('SERVICE_UNAVAILABLE');
  });
});

describe('with other issuers', () => {
  it('distinguishes the same subject at two issuers, and rejects a token signed by the other issuer', async () => {
    const other = await OidcIssuer.start();
    const tokens = await createTokenCache({
      ...oidc.env(RESOURCE),
      ALLOWED_ISSUERS: `${oidc.url}/,${other.url}`,
    });
    const getCallerId = async (issuer) =>
      (await tokens.identify(issuer.mint(RESOURCE, { sub: 'local' }))).caller.id;
    expect([await getCallerId(oidc), await getCallerId(other)]).toEqual([
      `${oidc.url}#local`,
      `${other.url}#local`,
    ]);
    expect(await getAuthOutcome(tokens, other.mint(RESOURCE, { iss: oidc.url }))).toBe('bad_signature');
    other.stop();
  });

  it('reads roles and groups from the configured claims', async () => {
    const config = { rolesClaim: 'realm_access.roles', groupsClaim: 'https://example.com/groups' };
    const claims = {
      realm_access: { roles: ['dev'] },
      'https://example.com/groups': 'Platform team',
      scope: 'a b',
    };
    const { caller } = await (
      await createTokenCache(oidc.env(RESOURCE), config)
    ).identify(oidc.mint(RESOURCE, claims));
    expect(caller.signedIn).toMatchObject({ roles: ['dev'], groups: ['Platform team'], scopes: ['a', 'b'] });
  });
});
