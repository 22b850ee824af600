import { randomUUID } from 'node:crypto';
import {
  CliHarness,
  connectClient,
  FakeEntra,
  findFreePort,
  followAuthorization,
  OidcIssuer,
  ProcessClock,
} from '@groundwork/testing';
import * as sdk2 from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { post } from './gateway-calls';
import { HANDBOOK } from './handbook';
import { findLeakedSecrets, logIn } from './login-helpers';

const LIST = { id: 1, method: 'tools/call', params: { name: 'list_processes' } };
const CALLBACK = 'http://localhost:1234/callback';
/** Longer than a test can take, and shorter than the 300 s after which the gateway verifies a cached token again. */
const SHORT_LIFETIME_SECONDS = 240;
const SDKS = { '1.x': { Client, StreamableHTTPClientTransport }, '2.x': sdk2 };

/** All that an MCP client keeps for OAuth. It has no client id to begin with. */
function oauthClient() {
  const kept = {};
  const provider = {
    redirectUrl: CALLBACK,
    clientMetadata: {
      redirect_uris: [CALLBACK],
      grant_types: ['authorization_code', 'refresh_token'],
      token_endpoint_auth_method: 'none',
    },
    redirectToAuthorization: async (url) =>
      (provider.callback = (await followAuthorization(url, CALLBACK)).searchParams),
  };
  for (const name of ['ClientInformation', 'Tokens', 'CodeVerifier', 'DiscoveryState']) {
    provider[`save${name}`] = (value) => void (kept[name] = value);
    provider[name[0].toLowerCase() + name.slice(1)] = () => kept[name];
  }
  return provider;
}

describe.each(['oidc-provider', 'Entra'])('a CLOUD gateway with %s', (kind) => {
  const clock = new ProcessClock();
  const groundwork = new CliHarness(HANDBOOK, { LOG_LEVEL: 'trace', ...clock.env });
  let issuer, gateway;
  const lasting = (seconds) =>
    kind === 'Entra' ? (issuer.person = { seconds }) : (issuer.tokenSeconds = seconds);
  beforeAll(async () => {
    issuer = await (kind === 'Entra' ? FakeEntra : OidcIssuer).start();
    const port = await findFreePort();
    const env =
      kind === 'Entra'
        ? issuer.env()
        : { ...issuer.env(`http://127.0.0.1:${port}/mcp`), REQUIRED_SCOPES: 'groundwork' };
    gateway = await groundwork.serve(['--port', String(port)], env);
  });
  beforeEach(() => void lasting(3600));
  afterAll(() => groundwork.stopAll().then(issuer.stop));

  it.each(['1.x', '2.x'])('signs in the %s SDK client, which knows only the URL', async (version) => {
    const sdk = SDKS[version];
    const authProvider = oauthClient();
    const transport = () => new sdk.StreamableHTTPClientTransport(new URL(gateway.url), { authProvider });
    const client = () => new sdk.Client({ name: 'test', version: '1' });
    const first = transport();
    await expect(client().connect(first)).rejects.toThrow('Unauthorized');
    await first.finishAuth(version === '1.x' ? authProvider.callback.get('code') : authProvider.callback);

    const signedIn = client();
    await signedIn.connect(transport());
    expect((await signedIn.callTool({ name: 'list_processes' })).structuredContent.success).toBe(true);
    await signedIn.close();
  });

  it('lets a client refresh a token that expires in mid-use', async () => {
    lasting(SHORT_LIFETIME_SECONDS);
    const authProvider = oauthClient();
    const serverUrl = gateway.url;
    await sdk2.auth(authProvider, { serverUrl });
    const { code, iss } = Object.fromEntries(authProvider.callback);
    await sdk2.auth(authProvider, { serverUrl, authorizationCode: code, iss });
    lasting(3600);
    const token = authProvider.tokens().access_token;
    const client = new sdk2.Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: 'auto' } });
    await client.connect(new sdk2.StreamableHTTPClientTransport(new URL(serverUrl), { authProvider }));

    const stream = await fetch(serverUrl, {
      headers: { authorization: `Bearer ${token}`, accept: 'text/event-stream' },
    });
    // The issuer rounds `exp` up to a whole second.
    clock.advanceSeconds(SHORT_LIFETIME_SECONDS + 1);
    expect([stream.status, await stream.text()]).toEqual([200, '']);
    expect((await client.callTool({ name: 'list_processes' })).structuredContent.success).toBe(true);
    expect(authProvider.tokens().access_token).not.toBe(token);
    await client.close();
  });

  it.each([[[]], [['--device']]])('signs the CLI in with login <url> %j, and out again', async (flags) => {
    const laptop = new CliHarness({}, { LOG_LEVEL: 'trace' });
    const run = (...args) => laptop.run([...args, '--url', gateway.url]);
    const outputs = [await run('process', 'list'), await logIn(laptop, [gateway.url, ...flags])];
    outputs.push(await run('process', 'list'), await run('logout'), await run('process', 'list'));
    const refused = { exitCode: 1, stderr: expect.stringContaining(`groundwork login ${gateway.url}`) };
    expect(outputs).toMatchObject([
      refused,
      { exitCode: 0, stdout: expect.stringContaining(`Signed in to ${gateway.url} as ada`) },
      { exitCode: 0, stdout: expect.stringContaining('code-review') },
      { stdout: `Signed out of ${gateway.url}.\n` },
      refused,
    ]);
    expect(findLeakedSecrets(issuer.secrets, outputs)).toEqual([]);
  });

  it('has logged no token', async () => {
    expect(issuer.secrets.length).toBeGreaterThan(8);
    expect(findLeakedSecrets(issuer.secrets, await gateway.program.stop())).toEqual([]);
  });
});

describe('under CLOUD', () => {
  const clock = new ProcessClock();
  const groundwork = new CliHarness(HANDBOOK, {
    LOG_LEVEL: 'trace',
    REQUIRED_SCOPES: 'access',
    ...clock.env,
  });
  let entra, gateway;
  const at = (path) => new URL(path, gateway.url);
  beforeAll(async () => {
    entra = await FakeEntra.start();
    gateway = await groundwork.serve([], entra.env('cloud'));
  });
  afterAll(() => groundwork.stopAll().then(entra.stop));

  it('answers 503 while the issuer cannot be reached', async () => {
    entra.down = true;
    const response = await post({ ...gateway, token: entra.mint() }, LIST);
    entra.down = false;
    expect([response.status, response.headers.get('retry-after')]).toEqual([503, '5']);
    expect((await post({ ...gateway, token: entra.mint() }, LIST)).status).toBe(200);
  });

  it.each([
    ['missing', 401, undefined, () => ''],
    ['malformed', 401, 'invalid_token', () => gateway.token],
    ['expired', 401, 'invalid_token', () => entra.mint({ seconds: -5 })],
    ['wrong_audience', 401, 'invalid_token', () => entra.mint({ claims: { aud: 'other' } })],
    ['wrong_issuer', 401, 'invalid_token', () => entra.mint({ tenantId: randomUUID() })],
    ['bad_signature', 401, 'invalid_token', () => entra.mint().replace(/[^.]+$/, entra.mint().split('.')[2])],
    ['insufficient_scope', 403, 'insufficient_scope', () => entra.mint({ scopes: ['other'] })],
  ])('gives the reason %s with %d', async (reason, status, error, token) => {
    const response = await post({ ...gateway, token: token() }, { id: 1, method: 'resources/list' });
    expect(response.status).toBe(status);
    const challenge = sdk2.extractWWWAuthenticateParams(response);
    expect([challenge.error, challenge.scope]).toEqual([error, 'access']);
    expect(await (await fetch(challenge.resourceMetadataUrl)).json()).toMatchObject({
      resource: gateway.url,
    });
    const body = await response.json();
    expect(body.error.data.details).toEqual({ reason });
    expect(findLeakedSecrets(entra.secrets, [body, [...response.headers], gateway.program.stderr])).toEqual(
      [],
    );
  });

  it('takes a token that lists 200 groups', async () => {
    const token = entra.mint({ groups: Array.from({ length: 200 }, () => randomUUID().repeat(2)) });
    expect((await post({ ...gateway, token }, LIST)).status).toBe(200);
  });

  it("keeps /metrics for the gateway's own token", async () => {
    const fetchStatus = async (token) =>
      (await fetch(at('/metrics'), { headers: { authorization: `Bearer ${token}` } })).status;
    expect([await fetchStatus(entra.mint()), await fetchStatus(gateway.token)]).toEqual([401, 200]);
  });

  it('honours a session on a replica that shares no secret, and only for its caller', async () => {
    const replica = await new CliHarness().serve([], entra.env());
    const client = await connectClient('1.x', { ...gateway, token: entra.mint() });
    const end = async (user) => {
      const headers = {
        authorization: `Bearer ${entra.mint({ user })}`,
        'mcp-session-id': client.transport.sessionId,
      };
      return (await fetch(replica.url, { method: 'DELETE', headers })).status;
    };
    expect([await end('bob'), await end('ada')]).toEqual([405, 200]);
    await Promise.all([client.close(), replica.program.stop()]);
  });

  it('ends a 2026-07-28 subscription when its token expires', async () => {
    const client = await connectClient('2.x on 2026-07-28', {
      ...gateway,
      token: entra.mint({ seconds: SHORT_LIFETIME_SECONDS }),
    });
    const subscription = await client.listen({ toolsListChanged: true });
    clock.advanceSeconds(SHORT_LIFETIME_SECONDS + 1);
    expect(await subscription.closed).toBe('remote');
    await client.close();
  });

  it('sends a browser nowhere but to Entra, and asks there only for its own scope', async () => {
    const authorize = (query) =>
      fetch(at(`/oauth/authorize?${new URLSearchParams(query)}`), { redirect: 'manual' });
    const query = {
      client_id: entra.clientId,
      response_type: 'code',
      redirect_uri: 'https://elsewhere.example/',
      scope: 'Mail.Read',
    };
    const withoutPkce = await authorize(query);
    expect([withoutPkce.status, withoutPkce.headers.get('location')]).toEqual([400, null]);

    const response = await authorize({ ...query, code_challenge: 'x', code_challenge_method: 'S256' });
    const location = new URL(response.headers.get('location'));
    expect(location.origin).toBe(entra.url);
    expect(location.searchParams.getAll('scope')).toEqual([
      `${entra.clientId}/access openid profile offline_access`,
    ]);
    await expect(followAuthorization(location)).rejects.toThrow('AADSTS50011');
  });

  it('relays no password, and no long request', async () => {
    const token = (body) => fetch(at('/oauth/token'), { method: 'POST', body });
    expect(await (await token('grant_type=password')).json()).toMatchObject({
      error: 'unsupported_grant_type',
    });
    expect((await token('x'.repeat(70_000))).status).toBe(413);
  });

  it('wants a JWT in the CLI too', async () => {
    const list = (GROUNDWORK_TOKEN) =>
      groundwork.run(['process', 'list'], { env: { ...entra.env(), GROUNDWORK_TOKEN } });
    expect(await Promise.all([list(undefined), list(entra.mint())])).toMatchObject([
      { exitCode: 1, stderr: expect.stringContaining('AUTH_FAILED') },
      { exitCode: 0, stdout: expect.stringContaining('code-review') },
    ]);
  });

  it.each([['--stdio'], ['--port=0']])('does not start with %s when a setting is missing', async (flag) => {
    expect(
      await groundwork.run(['serve', flag], { env: { ...entra.env(), AZURE_CLIENT_ID: '' } }),
    ).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('needs AZURE_CLIENT_ID'),
    });
  });
});
