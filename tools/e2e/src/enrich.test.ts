import {
  cleanUpAfterEach,
  CliHarness,
  connectClient,
  Context7,
  FakeAzureMcp,
  FakeWebProvider,
} from '@groundwork/testing';

const LIBRARIES = [
  { id: '/fans/zod-tricks', title: 'Zod tricks', description: 'A blog', trustScore: 9, docs: 'Wrong docs.' },
  { id: '/colinhacks/zod', title: 'Zod', description: 'Schemas', trustScore: 8, docs: 'Call z.object().' },
  { id: '/a/empty', title: 'Empty', description: 'Not indexed', docs: '' },
  { id: '/a/long', title: 'Long', description: 'Wordy', docs: 'A line of docs.\n'.repeat(5000) },
];
const cleanUp = cleanUpAfterEach();

async function startEnricher(installation) {
  const client = await connectClient('2.x', installation);
  cleanUp(() => client.close());
  return async (input) =>
    (await client.callTool({ name: 'enrich_context', arguments: input })).structuredContent.data;
}

it('with nothing set up, gives links and says what to set', async () => {
  const args = [
    '--dependencies',
    'pypi:fastapi==0.110',
    '--architecture-notes',
    'On Azure',
    '--errors',
    'TypeError: no',
  ];
  const { exitCode, stdout, stderr } = await new CliHarness().run(['enrich', ...args]);
  expect(exitCode).toBe(0);
  expect(stdout).toBe('# fastapi\nhttps://pypi.org/project/fastapi/\n');
  for (const step of ['MCP_CONTEXT7_API_KEY', '@azure/mcp', 'web.provider']) expect(stderr).toContain(step);
});

it('takes a list with commas, and refuses to look up nothing', async () => {
  const groundwork = new CliHarness();
  expect((await groundwork.run(['enrich', '--dependencies', 'express@5,zod'])).stdout).toMatch(
    /# express[^]*# zod/,
  );
  expect(await groundwork.run(['enrich'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('dependencies'),
  });
});

it('gets docs from Context7, caches them, and falls back to links', async () => {
  const context7 = await Context7.start(LIBRARIES);
  cleanUp(() => context7.stop());
  const enrich = await startEnricher(new CliHarness({}, { MCP_CONTEXT7_URL: await context7.serveOnHttp() }));
  const enrichArguments = {
    dependencies: ['zod@4'],
    topic: 'objects',
    architectureNotes: 'Project Bluebird',
  };
  await enrich(enrichArguments);
  expect((await enrich(enrichArguments)).libraries).toMatchObject([
    { libraryId: '/colinhacks/zod', docs: 'Call z.object().' },
  ]);
  expect(context7.requests).toHaveLength(2);
  expect(JSON.stringify(context7.requests)).not.toContain('Bluebird');

  const mixed = await enrich({ dependencies: ['empty', 'unheard-of', 'long'], maxBytes: 4000 });
  expect(mixed.libraries.map(({ docs }) => docs?.slice(0, 6))).toEqual([undefined, undefined, 'A line']);
  expect(mixed.skipped.map(({ message }) => message).sort()).toEqual([
    'Context7 has no docs for empty yet.',
    'Context7 knows no library called unheard-of.',
  ]);
  expect(Buffer.byteLength(JSON.stringify(mixed))).toBeLessThanOrEqual(4000);

  for (const [rejection, code] of [
    [{ status: 429 }, 'RATE_LIMITED'],
    [{ status: 429, body: '{"message":"Your monthly quota is used up."}' }, 'RATE_LIMITED'],
    [{ status: 401 }, 'AUTH_FAILED'],
    [{ status: 401, body: '{"message":"This API key was revoked."}' }, 'AUTH_FAILED'],
    [{ status: 503 }, 'SERVICE_UNAVAILABLE'],
    [{ status: 200, body: '<html>A proxy' }, 'SERVICE_UNAVAILABLE'],
    [{ status: 404 }, 'UPSTREAM_FAILED'],
  ]) {
    context7.refusals.push(rejection);
    expect(await enrich({ dependencies: ['zod'] })).toMatchObject({
      libraries: [{ url: 'https://www.npmjs.com/package/zod' }],
      skipped: [{ part: 'libraries', code }],
    });
  }
});

it("gets Azure's guidance with its sign-in variables alone, and telemetry off", async () => {
  const azure = new FakeAzureMcp();
  const env = {
    AZURE_CLIENT_SECRET: 'sign-in',
    AZURE_AI_FOUNDRY_API_KEY: 'search',
    GITHUB_TOKEN: 'other',
    AZURE_MCP_COLLECT_TELEMETRY: 'true',
  };
  const enrich = await startEnricher(new CliHarness({}, { ...env, PATH: azure.directory }));
  expect((await enrich({ architectureNotes: 'Lambda functions on AWS' })).guidance).toEqual([]);
  expect(azure.journal).toEqual([]);

  const enrichArguments = { architectureNotes: 'Azure Functions that call an LLM' };
  await enrich(enrichArguments);
  expect((await enrich(enrichArguments)).guidance.map(({ text }) => text)).toEqual([
    'Guidance on azurefunctions all.',
    'Guidance on AI apps.',
    'Guidance on general code-generation.',
  ]);
  expect(azure.journal.filter(({ subject }) => subject)).toHaveLength(3);
  expect(
    Object.entries(azure.journal[0].env)
      .filter(([name]) => /AZURE|GITHUB/.test(name))
      .sort(),
  ).toEqual([
    ['AZURE_CLIENT_SECRET', 'sign-in'],
    ['AZURE_MCP_COLLECT_TELEMETRY', 'false'],
  ]);
});

it('asks Azure only for combinations that it has', async () => {
  const enrich = await startEnricher(new CliHarness({}, { PATH: new FakeAzureMcp().directory }));
  expect(await enrich({ architectureNotes: 'Deploy Azure Static Web Apps with Bicep' })).toMatchObject({
    guidance: [{ text: 'Guidance on static-web-app all.' }, { text: 'Guidance on general all.' }],
    skipped: [],
  });
});

it('uses the Azure server of the MCP file, in its read-only mode', async () => {
  const { command } = new FakeAzureMcp();
  const installation = new CliHarness().behindGateway({ cloud: { command, args: ['server', 'start'] } });
  const { stdout } = await installation.run(['enrich', '--architecture-notes', 'Deploy with Bicep']);
  expect(stdout).toBe('# Azure\n\nGuidance on general all.\n');
});

it("applies a new deny to Azure's guidance, and a removed entry, without a restart", async () => {
  const { command } = new FakeAzureMcp();
  const installation = new CliHarness().behindGateway({ cloud: { command, args: ['server', 'start'] } });
  const enrich = await startEnricher(installation);
  const input = { architectureNotes: 'Deploy with Bicep' };
  expect((await enrich(input)).guidance).toHaveLength(1);
  installation.configure({ upstreams: { cloud: { deny: '*' } } });
  expect(await enrich(input)).toMatchObject({ guidance: [], skipped: [{ code: 'FORBIDDEN' }] });
  installation.behindGateway({});
  expect(await enrich(input)).toMatchObject({ guidance: [], skipped: [{ code: 'NOT_CONFIGURED' }] });
});

it('searches the web for errors, without paths or secrets', async () => {
  const provider = await FakeWebProvider.start([
    { title: 'A fix', url: 'https://example.test/fix', text: 'Do this.' },
  ]);
  cleanUp(() => provider.stop());
  const installation = new CliHarness().configure({ web: { provider: 'searxng', url: provider.url } });
  const error = `Error: bad token ghp_${'a1B2'.repeat(9)} in ${installation.project}/a.js\n    at pay (a.js:1:1)`;
  const { errors } = await (await startEnricher(installation))({ errors: [error, error] });
  expect(errors).toMatchObject([{ query: 'Error: bad token in', results: [{ title: 'A fix' }] }]);
  expect(provider.requests.map(({ query }) => query.q)).toEqual(['Error: bad token in']);
});
