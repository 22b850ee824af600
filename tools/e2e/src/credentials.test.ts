import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { SERVICES } from '@groundwork/registry';
import {
  CliHarness,
  connectClient,
  Context7,
  createTempDirectory,
  FakeGitHub,
  FakeWebProvider,
  HttpUpstream,
  OidcIssuer,
  ScriptedModel,
  serveOnLoopback,
  startNats,
  StdioUpstream,
} from '@groundwork/testing';
import { GOAL, RIGHT, SCAFFOLD } from './fixtures/scripted-poc';
import { post } from './gateway-calls';

const RESOURCE = 'https://groundwork.example/mcp';
const marker = () => randomBytes(12).toString('hex');

const CALLS = [
  ['search_web', { query: 'nats' }],
  ['enrich_context', { dependencies: ['zod'], errors: ['TypeError: x is not a function'] }],
  ['remote_echo', {}],
  ['local_echo', {}],
  ['create_repository', { name: 'plain' }],
  ['run_poc', { name: 'demo', goal: GOAL }],
  ['publish_project', { name: 'demo' }],
];

const readAllFiles = (directory) =>
  readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name !== 'config.yaml')
    .map((entry) => [entry.name, readFileSync(path.join(entry.parentPath, entry.name), 'latin1')]);

/** Makes every kind of outside call with a marker in each credential. `url` sends them all to one server. */
async function callEverything({ url, onNats }) {
  const [issuer, github, model, web, context7, remote] = await Promise.all([
    OidcIssuer.start(),
    FakeGitHub.start(),
    ScriptedModel.start(SCAFFOLD, RIGHT),
    FakeWebProvider.start([{ title: 'NATS', url: 'https://nats.example/', text: 'A broker.' }]),
    Context7.start([{ id: '/colinhacks/zod', title: 'Zod', description: 'Schemas', docs: 'z.object()' }]),
    new HttpUpstream().start(),
  ]);
  const keys = {
    GROUNDWORK_TOKEN: marker(),
    GITHUB_TOKEN: github.token,
    GROUNDWORK_MODEL_API_KEY: marker(),
    BRAVE_API_KEY: marker(),
    MCP_CONTEXT7_API_KEY: marker(),
  };
  const others = {
    header: marker(),
    query: marker(),
    variable: marker(),
    argument: marker(),
    nats: marker(),
  };
  const natsDirectory = createTempDirectory();
  const nats = onNats
    ? await startNats('--user', 'all', '--pass', others.nats, '-sd', natsDirectory)
    : undefined;
  const local = url
    ? { command: 'sh', args: ['-c', 'echo "bad key $KEY $0" >&2'] }
    : new StdioUpstream().entry;
  const groundwork = new CliHarness(
    {},
    {
      ...keys,
      LOG_LEVEL: 'trace',
      MCP_CONTEXT7_URL: url ?? (await context7.serveOnHttp()),
      ...(nats && { NATS_URL: nats.url.replace('//', `//all:${others.nats}@`) }),
    },
  )
    .behindGateway({
      remote: {
        url: `${url ?? remote.entry.url}?api_key=${others.query}`,
        headers: { 'x-api-key': others.header },
      },
      local: { ...local, args: [...local.args, `--token=${others.argument}`], env: { KEY: others.variable } },
    })
    .configure({
      access: { rules: [{ everyone: true, tools: '*' }] },
      github: url ? { url, mcpUrl: url } : github.config,
      model: { ...model.config, ...(url && { url }) },
      web: { provider: 'brave', url: url ?? web.url },
    });

  const services = await Promise.all(
    nats ? Object.keys(SERVICES).map((name) => groundwork.startService(name)) : [],
  );
  const gateway = await groundwork.serve([], issuer.env(RESOURCE));
  const [token, foreign] = [issuer.mint(RESOURCE), issuer.mint('https://other.example')];
  const client = await connectClient('2.x', { ...gateway, token });
  const results = {};
  for (const [name, input] of [...CALLS, ['get_health', {}], ['read_audit', { limit: 1000 }]])
    results[name] = await client
      .callTool({ name, arguments: input })
      .catch((error) => ({ isError: true, error: [error, error.message] }));
  const rejection = await (
    await post({ ...gateway, token: foreign }, { id: 1, method: 'tools/list' })
  ).text();
  const doctor = await groundwork.run(['doctor']);
  await client.close();
  await groundwork.stopAll();
  await Promise.all([nats, issuer, github, model, web, context7, remote].map((server) => server?.stop()));

  const outputs = [
    ...Object.entries(results).map(([name, result]) => [name, JSON.stringify(result)]),
    ['the rejection', rejection],
    ['doctor', doctor.stdout + doctor.stderr],
    ...[gateway.program, ...services].map(({ stdout, stderr }) => ['a log', stdout + stderr]),
    ...[groundwork.stateDirectory, natsDirectory].flatMap(readAllFiles),
    ['a prompt', JSON.stringify(model.requests.map(({ body }) => body))],
  ];
  const secrets = Object.entries({
    ...keys,
    ...others,
    jwt: token.slice(-40),
    foreignJwt: foreign.slice(-40),
  });
  const leaks = secrets.flatMap(([name, secret]) =>
    outputs.filter(([, text]) => text.includes(secret)).map(([place]) => `${name} in ${place}`),
  );
  return { leaks, failed: CALLS.map(([name]) => name).filter((name) => results[name].isError) };
}

it.each([false, true])('shows and stores no credential when all goes well (on NATS: %s)', async (onNats) => {
  expect(await callEverything({ onNats })).toMatchObject({ leaks: [], failed: [] });
});

it.each([400, 401, 500])('nor when every server answers %i and repeats what it was sent', async (status) => {
  let requests = 0;
  const careless = await serveOnLoopback(({ url, headers }, response) => {
    requests++;
    const sent = ['authorization', 'x-api-key', 'x-subscription-token', 'context7_api_key'].map(
      (name) => headers[name],
    );
    const message = `Rejected: ${sent.join(' ')} ${url}`;
    response
      .writeHead(status, { 'content-type': 'application/json' })
      .end(JSON.stringify({ message, error: { message } }));
  });
  const { leaks, failed } = await callEverything({ url: careless.url });
  careless.stop();
  expect(leaks).toEqual([]);
  expect(failed).toEqual(
    expect.arrayContaining(['search_web', 'remote_echo', 'local_echo', 'create_repository']),
  );
  expect(requests).toBeGreaterThanOrEqual(5);
});
