import { readFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import {
  cleanUpAfterEach,
  CliHarness,
  connectClient,
  FakeEntra,
  findFreePort,
  OidcIssuer,
  ProcessClock,
  serveOnLoopback,
  startNats,
  waitUntil,
} from '@groundwork/testing';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { createRemoteJWKSet, jwtVerify } from 'jose';
import { findLeakedSecrets, logIn } from './login-helpers';

/** An MCP server that requires the issuer's tokens, and records each credential that it receives. */
async function protectedServer(issuer) {
  const keys = createRemoteJWKSet(new URL(`${issuer.url}/jwks`));
  const mcp = toNodeHandler(
    createMcpHandler(() => {
      const server = new McpServer({ name: 'notes', version: '1' });
      server.registerTool('read', { annotations: { readOnlyHint: true } }, () => ({
        content: [{ type: 'text', text: 'A note' }],
      }));
      return server;
    }),
  );
  const notes = { shown: [], withdrawn: [], quotesToken: false };
  const { url, stop } = await serveOnLoopback(async (request, response) => {
    const audience = `${url}/mcp`;
    if (request.url === '/about')
      return response.end(
        JSON.stringify({
          resource: audience,
          authorization_servers: [issuer.url],
          scopes_supported: ['groundwork'],
        }),
      );
    const token = request.headers.authorization?.replace('Bearer ', '') ?? '';
    notes.shown.push(token);
    const isValid = await jwtVerify(token, keys, { audience }).catch(() => false);
    if (!isValid || notes.withdrawn.includes(token))
      return response.writeHead(401, { 'www-authenticate': `Bearer resource_metadata="${url}/about"` }).end();
    return notes.quotesToken ? response.writeHead(500).end(`Failed for ${token}`) : mcp(request, response);
  });
  return Object.assign(notes, { url: `${url}/mcp`, stop });
}

let issuer, entra, notes;
const cleanUp = cleanUpAfterEach();
const installation = (env = {}) => {
  const groundwork = new CliHarness({}, { LOG_LEVEL: 'trace', ...env }).behindGateway({
    notes: { url: notes.url },
  });
  cleanUp(() => groundwork.stopAll());
  return groundwork;
};
beforeAll(async () => {
  [issuer, entra] = await Promise.all([OidcIssuer.start(), FakeEntra.start()]);
  notes = await protectedServer(issuer);
});
afterEach(() => {
  issuer.tokenSeconds = 3600;
  notes.quotesToken = false;
});
afterAll(() => [issuer, entra, notes].forEach((server) => server.stop()));

it("keeps a server's tools through expiry and rejection, and never sends it a caller's token", async () => {
  const groundwork = installation().configure({ access: { rules: [{ roles: ['Reader'], tools: ['*'] }] } });
  const clock = new ProcessClock();
  const gateway = await groundwork.serve([], { ...entra.env(), ...clock.env });
  const client = await connectClient('2.x', { ...gateway, token: entra.mint({ roles: ['Reader'] }) });
  cleanUp(() => client.close());
  const read = async () => (await client.callTool({ name: 'notes_read' })).content[0].text;
  await gateway.program.printed(/rejected the credential/);
  issuer.tokenSeconds = 1000;
  expect(await logIn(groundwork, ['notes'])).toMatchObject({
    exitCode: 0,
    stdout: 'Signed in to notes as ada.\n',
  });
  await waitUntil(async () => expect(await read()).toBe('A note'));

  issuer.tokenSeconds = 3600;
  issuer.grants.length = 0;
  clock.advanceSeconds(1000);
  expect(await Promise.all([read(), read(), read()])).toEqual(Array(3).fill('A note'));
  expect(issuer.grants).toEqual(['refresh_token']);
  notes.withdrawn.push(notes.shown.at(-1));
  expect(await read()).toBe('A note');
  expect(issuer.revocations).toBe(0);

  notes.quotesToken = true;
  const failure = await read();
  expect(failure).toContain('Failed for ***');
  expect(findLeakedSecrets([...entra.secrets, gateway.token], notes.shown)).toEqual([]);
  expect(findLeakedSecrets(issuer.secrets, [failure, await gateway.program.stop()])).toEqual([]);
});

it('shares the sign-in between replicas on NATS, until logout', async () => {
  const nats = await startNats();
  cleanUp(() => nats.stop());
  const clock = new ProcessClock();
  const env = { NATS_URL: nats.url, ...clock.env };
  const [first, second] = [installation(env), installation(env)];
  const read = (replica) => replica.run(['call', 'notes_read']);
  issuer.tokenSeconds = 1000;
  await logIn(first, ['notes']);
  issuer.tokenSeconds = 3600;
  issuer.grants.length = 0;
  clock.advanceSeconds(1000);
  expect(await Promise.all([first, second].map(read))).toMatchObject(Array(2).fill({ stdout: 'A note\n' }));
  expect(issuer.grants).toEqual(['refresh_token']);

  await second.run(['logout', 'notes']);
  expect(await read(first)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('groundwork login notes'),
  });
});

it("signs in with the client, scopes and port that the server's entry names", async () => {
  const callbackPort = await findFreePort();
  const groundwork = installation().behindGateway({
    notes: { url: notes.url, oauth: { clientId: 'our-app', scopes: 'notes.read', callbackPort } },
  });
  const page = await groundwork.start(['login', 'notes']).printed(/open (\S+)\n/);
  expect(Object.fromEntries(new URL(page).searchParams)).toMatchObject({
    client_id: 'our-app',
    scope: 'notes.read offline_access',
    redirect_uri: `http://localhost:${callbackPort}/callback`,
  });
});

it('keeps the tokens out of a backup', async () => {
  const groundwork = installation();
  expect((await logIn(groundwork, ['notes'])).exitCode).toBe(0);
  await groundwork.run(['backup', 'all.gz']);
  const backup = String(gunzipSync(readFileSync(path.join(groundwork.project, 'all.gz'))));
  expect(findLeakedSecrets(issuer.secrets, backup)).toEqual([]);
});

it('sends nothing to another URL under the same name', async () => {
  const groundwork = installation();
  expect((await logIn(groundwork, ['notes'])).exitCode).toBe(0);
  notes.shown.length = 0;
  await groundwork.behindGateway({ notes: { url: `${notes.url}/other` } }).run(['call', 'notes_read']);
  expect(new Set(notes.shown)).toEqual(new Set(['']));
});

it('says why it cannot sign in to a target', async () => {
  const groundwork = installation().behindGateway({
    program: { command: 'true' },
    keyed: { url: notes.url, headers: { Authorization: 'Bearer key' } },
  });
  const plain = await installation().serve();
  const reasons = [
    [['program'], 'runs on stdio'],
    [['keyed'], 'has an Authorization header'],
    [['nothing'], 'There is no server "nothing"'],
    [[plain.url], 'offers no OAuth sign-in'],
    [[notes.url.replace('/mcp', '/other')], `meant for ${notes.url}`],
    [[], 'AUTH_MODE is not set'],
  ];
  for (const [args, reason] of reasons)
    expect((await groundwork.run(['login', ...args])).stderr).toContain(reason);
});
