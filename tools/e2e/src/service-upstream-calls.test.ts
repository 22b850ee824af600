import {
  cleanUpAfterEach,
  CliHarness,
  connectClient,
  startNats,
  StdioUpstream,
  waitUntil,
} from '@groundwork/testing';

const SECRET = 'upstream-credential-1234';
const WEB = { provider: 'mcp', mcp: { server: 'finder', tool: 'echo', argument: 'q' } };
const cleanUp = cleanUpAfterEach();

async function createHarness(onNats) {
  const nats = onNats ? await startNats() : undefined;
  const finder = new StdioUpstream();
  const groundwork = new CliHarness({}, nats && { NATS_URL: nats.url })
    .behindGateway({ finder: { ...finder.entry, env: { API_KEY: SECRET } } })
    .configure({ web: WEB });
  cleanUp(async () => {
    await groundwork.stopAll();
    await nats?.stop();
  });
  if (onNats) await groundwork.startService('context-enricher', { GROUNDWORK_MCP_CONFIG: undefined });
  return { groundwork, finder };
}

it.each([
  ['in one process', false],
  ['on NATS, where the service has no MCP file', true],
])('shares one server process, applies a new deny and audits each call %s', async (_topology, onNats) => {
  const { groundwork, finder } = await createHarness(onNats);
  const client = await connectClient('2.x', await groundwork.serve());
  cleanUp(() => client.close());
  const callTool = async (name, input) =>
    JSON.parse((await client.callTool({ name, arguments: input })).content[0].text);

  expect(await callTool('finder_echo', { q: 'direct' })).toEqual({ q: 'direct' });
  expect((await callTool('search_web', { query: 'cached' })).data.answer).toBe('{"q":"cached"}');
  expect((await callTool('search_web', { query: 'cached' })).success).toBe(true);
  expect(finder.getCalls('echo')).toHaveLength(2);
  expect(finder.pids).toHaveLength(1);

  groundwork.configure({ web: WEB, upstreams: { finder: { deny: ['echo'] } } });
  expect((await callTool('search_web', { query: 'cached' })).error.code).toBe('FORBIDDEN');
  expect((await callTool('search_web', { query: 'uncached' })).error.code).toBe('FORBIDDEN');
  expect((await callTool('finder_echo', {})).error.code).toBe('FORBIDDEN');
  expect(finder.getCalls('echo')).toHaveLength(2);
  expect(finder.pids).toHaveLength(1);

  await waitUntil(async () => {
    const { data } = await callTool('read_audit', { tool: 'finder_echo' });
    expect(data.tools).toMatchObject([{ tool: 'finder_echo', calls: 5, failed: 3, callers: 1 }]);
  });
});

it('tells a CLI on NATS to start an HTTP gateway, and still returns package links', async () => {
  const { groundwork, finder } = await createHarness(true);
  const stdioClient = await connectClient('2.x', groundwork);
  cleanUp(() => stdioClient.close());
  await stdioClient.listTools();
  const search = await groundwork.run(['web', 'nats', '--json']);
  expect(JSON.parse(search.stdout).error).toMatchObject({
    code: 'SERVICE_UNAVAILABLE',
    suggestion: expect.stringContaining('groundwork serve'),
  });
  const enrichment = await groundwork.run(['enrich', '--dependencies', 'zod', '--json']);
  expect(JSON.parse(enrichment.stdout).data).toMatchObject({
    libraries: [{ name: 'zod' }],
    skipped: [{ part: 'libraries', code: 'SERVICE_UNAVAILABLE' }],
  });
  expect(finder.getCalls('echo')).toEqual([]);
  // Only the stdio gateway has started the server.
  expect(finder.pids).toHaveLength(1);
});
