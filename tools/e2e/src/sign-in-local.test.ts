import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import {
  CliHarness,
  connectClient,
  FakeEntra,
  followAuthorization,
  getReferenceStdioEntry,
  OidcIssuer,
  StdioUpstream,
  waitUntil,
} from '@groundwork/testing';
import { CallToolResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { post } from './gateway-calls';
import { HANDBOOK } from './handbook';
import { findLeakedSecrets, logIn } from './login-helpers';

const RESOURCE = 'https://tools.example.com/mcp';
const SIGNED_OUT = { code: 'AUTH_FAILED', suggestion: 'Run "groundwork login".' };
const PRIVATE = /wiki_|is internal|ref_test|test:\/\/|code-review\.md/;
let entra, oidc;
beforeAll(async () => ([entra, oidc] = await Promise.all([FakeEntra.start(), OidcIssuer.start()])));
afterAll(() => [entra, oidc].forEach((issuer) => issuer.stop()));
beforeEach(() => {
  Object.assign(entra, { person: {}, down: false, deviceError: 'authorization_pending' });
});

const createLocalHarness = (env) => new CliHarness(HANDBOOK, { LOG_LEVEL: 'trace', ...env });
const list = (laptop, env) => laptop.run(['process', 'list', '--json'], { env });
const getError = async (laptop, env) => JSON.parse((await list(laptop, env)).stdout).error;
const loginFiles = ({ stateDirectory }) =>
  readdirSync(path.join(stateDirectory, 'logins')).map((name) => path.join(stateDirectory, 'logins', name));

function age(laptop, times) {
  const [file] = loginFiles(laptop);
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), ...times }));
}

describe('under LOCAL', () => {
  let client;
  afterAll(() => client?.close());

  it('rejects every tool, resource and prompt until the user signs in, with no restart', async () => {
    const wiki = new StdioUpstream({ instructions: 'The wiki is internal.', resources: ['note://a'] });
    const laptop = createLocalHarness(entra.env('local')).behindGateway({
      wiki: wiki.entry,
      ref: getReferenceStdioEntry(),
    });
    client = await connectClient('1.x', laptop);
    const notices = [];
    client.fallbackNotificationHandler = async ({ method }) => void notices.push(method);
    const shown = async () =>
      JSON.stringify([
        client.getInstructions(),
        await client.listTools(),
        await client.listPrompts(),
        await client.listResourceTemplates(),
      ]);
    const { tools } = await client.listTools();
    const [prompt] = (await client.listPrompts()).prompts;
    expect(tools.map(({ name }) => name)).toContain('list_processes');
    expect((await shown()) + (await laptop.run(['tools'])).stdout).not.toMatch(PRIVATE);
    for (const { name } of [...tools, { name: 'wiki_echo' }, { name: 'wiki_absent' }]) {
      const { content } = await client.request(
        { method: 'tools/call', params: { name } },
        CallToolResultSchema,
      );
      expect(JSON.parse(content[0].text).error).toMatchObject(SIGNED_OUT);
    }
    const refused = [
      () => client.listResources(),
      ...['agents://context', 'note://a'].map((uri) => () => client.readResource({ uri })),
      ...[prompt.name, 'ref_test_simple_prompt'].map((name) => () => client.getPrompt({ name })),
      () => client.subscribeResource({ uri: 'note://a' }),
    ];
    for (const request of refused) await expect(request()).rejects.toMatchObject({ data: SIGNED_OUT });
    expect(wiki.pids).toEqual([]);

    const works = async () => (await client.callTool({ name: 'list_processes' })).structuredContent.success;
    await logIn(laptop);
    expect(await works()).toBe(true);
    await waitUntil(async () => expect(await shown()).toMatch(/wiki_echo.*ref_test_simple_prompt/));
    await laptop.run(['logout']);
    notices.length = 0;
    expect(await works()).toBe(false);
    expect(notices).toContain('notifications/tools/list_changed');
    expect(await shown()).not.toMatch(PRIVATE);
  });

  it.each([
    ['Entra', [], () => entra.env('LOCAL')],
    ['Entra', ['--device'], () => entra.env('LOCAL')],
    ['oidc-provider', ['--device'], () => oidc.env(RESOURCE, 'LOCAL')],
    ['oidc-provider and no audience', [], () => oidc.env('', 'LOCAL')],
  ])('signs in to %s %j, and keeps the tokens private', async (_name, flags, env) => {
    const laptop = createLocalHarness(env());
    const outputs = [await laptop.run(['doctor']), await logIn(laptop, flags), await laptop.run(['doctor'])];
    expect(outputs).toMatchObject([
      { exitCode: 1, stdout: expect.stringContaining('groundwork login') },
      { exitCode: 0, stdout: expect.stringContaining('Signed in to Groundwork as ada') },
      { exitCode: 0, stdout: expect.stringContaining('sign-in: ada') },
    ]);
    expect(loginFiles(laptop).map((file) => statSync(file).mode & 0o777)).toEqual([0o600]);

    outputs.push(await laptop.run(['logout']));
    const secrets = [...entra.secrets, ...oidc.secrets];
    const kept = readdirSync(laptop.stateDirectory, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => readFileSync(path.join(parentPath, name), 'latin1'));
    expect(findLeakedSecrets(secrets, [outputs, kept])).toEqual([]);
  });

  it('refreshes once for several processes at a time, and revokes on logout', async () => {
    const laptop = createLocalHarness(oidc.env(RESOURCE, 'LOCAL'));
    await logIn(laptop);
    oidc.grants.length = oidc.revocations = 0;
    age(laptop, { refreshAt: 0 });
    expect(await Promise.all([1, 2, 3, 4].map(() => getError(laptop)))).toEqual(Array(4).fill(undefined));
    expect([oidc.grants, oidc.revocations]).toEqual([['refresh_token'], 0]);
    await laptop.run(['logout']);
    expect(oidc.revocations).toBe(1);
  });

  it('outlasts an outage of the issuer, but not a revocation or a damaged file', async () => {
    const laptop = createLocalHarness(entra.env('LOCAL'));
    await logIn(laptop);
    const [file] = loginFiles(laptop);
    entra.down = true;
    age(laptop, { refreshAt: 0 });
    expect(await getError(laptop)).toBeUndefined();
    age(laptop, { expiresAt: 0 });
    expect(await getError(laptop)).toMatchObject({ code: 'SERVICE_UNAVAILABLE' });
    entra.down = false;
    expect(await getError(laptop)).toBeUndefined();

    entra.revokeGrants();
    age(laptop, { refreshAt: 0 });
    expect(await getError(laptop)).toMatchObject(SIGNED_OUT);
    writeFileSync(file, '{"version":');
    expect(await getError(laptop)).toMatchObject(SIGNED_OUT);
  });

  it('keeps no sign-in that is for another tenant', async () => {
    const laptop = createLocalHarness(entra.env('LOCAL'));
    entra.person = { tenantId: entra.clientId };
    expect(await logIn(laptop)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('wrong issuer'),
    });
    expect(await getError(laptop)).toMatchObject(SIGNED_OUT);
  });

  it('heeds only the browser that it sent, and reports a rejection', async () => {
    const login = createLocalHarness(entra.env('LOCAL')).start(['login']);
    const { redirect_uri, state } = Object.fromEntries(
      new URL(await login.printed(/open (\S+)\n/)).searchParams,
    );
    await expect(followAuthorization(`${redirect_uri}?code=planted&state=other`)).rejects.toThrow('400');
    await followAuthorization(`${redirect_uri}?error=access_denied&state=${state}`);
    expect(await login.finished).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('rejected the request (access_denied)'),
    });
  });

  it.each(['authorization_declined', 'expired_token'])(
    'stops waiting for a device code at %s',
    async (error) => {
      entra.deviceError = error;
      expect(await createLocalHarness(entra.env('LOCAL')).run(['login', '--device'])).toMatchObject({
        exitCode: 1,
        stderr: expect.stringContaining(`rejected the request (${error})`),
      });
    },
  );

  it('still wants the token on HTTP', async () => {
    const laptop = createLocalHarness(entra.env('LOCAL'));
    const gateway = await laptop.serve();
    const call = (token) =>
      post({ ...gateway, token }, { id: 1, method: 'tools/call', params: { name: 'list_processes' } });
    expect((await (await call(gateway.token)).json()).result.structuredContent.error).toMatchObject(
      SIGNED_OUT,
    );
    await logIn(laptop);
    expect(await (await call(gateway.token)).text()).toContain('code-review');
    expect([(await call('')).status, (await call(entra.mint())).status]).toEqual([401, 401]);
    await laptop.stopAll();
  });
});

describe('under AUTO, with the operator signed in', () => {
  let laptop, gateway;
  beforeAll(async () => {
    laptop = createLocalHarness(entra.env('auto'));
    entra.person = { user: 'operator' };
    [gateway] = await Promise.all([laptop.serve(), logIn(laptop)]);
  });
  afterAll(() => laptop.stopAll());
  const call = (token, headers) =>
    post(
      { ...gateway, token },
      { id: 1, method: 'tools/call', params: { name: 'list_processes' } },
      { headers },
    );

  it("takes a JWT as its own caller, and this machine's token as the operator", async () => {
    expect((await call(entra.mint({ user: 'bob' }))).status).toBe(200);
    await waitUntil(() => expect(gateway.program.stderr).toContain('bob@example.com'));
    expect(gateway.program.stderr).not.toContain('operator@');
    expect((await call(gateway.token)).status).toBe(200);
    await gateway.program.printed(/operator@example.com/);
  });

  it('binds the holder of a JWT by the access rules, and not the operator', async () => {
    const health = { id: 1, method: 'tools/call', params: { name: 'get_health' } };
    const getErrorCode = async (token) =>
      (await (await post({ ...gateway, token }, health)).json()).result.structuredContent.error?.code;
    expect([await getErrorCode(entra.mint({ user: 'bob' })), await getErrorCode(gateway.token)]).toEqual([
      'FORBIDDEN',
      undefined,
    ]);
  });

  it.each([
    ['no header', () => fetch(gateway.url, { method: 'POST', body: '{}' })],
    ['an expired JWT', () => call(entra.mint({ seconds: -5 }))],
    ['some other token', () => call('other')],
    ['the local token through a proxy', () => call(gateway.token, { 'x-forwarded-for': '192.0.2.1' })],
  ])('never falls back for %s', async (_what, send) => {
    expect((await send()).status).toBe(401);
  });

  it('never falls back in the CLI either', async () => {
    expect(await getError(laptop)).toBeUndefined();
    const bad = { GROUNDWORK_TOKEN: entra.mint({ seconds: -5 }) };
    expect(await getError(laptop, bad)).toMatchObject({ details: { reason: 'expired' } });
  });
});
