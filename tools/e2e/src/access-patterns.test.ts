import {
  CliHarness,
  connectClient,
  getReferenceStdioEntry,
  OidcIssuer,
  startNats,
  StdioUpstream,
} from '@groundwork/testing';
import { connect } from 'nats';
import { parseJsonContent } from './gateway-calls';

const RESOURCE = 'https://groundwork.example/mcp';
const RULES = [
  { roles: 'builder', tools: ['*_project', 'get_*', '*_resources', '*_prompt'] },
  { roles: 'reader', tools: ['tracker_echo', 'count_words', 'deploy_*'] },
  { roles: 'admin', tools: '*' },
];
const defineReadOnlyTool = (name) => ({
  name,
  inputSchema: { type: 'object' },
  annotations: { readOnlyHint: true },
});

describe.each([
  ['in one process', false, false],
  ['on NATS, in lazy mode', true, true],
])('access rules %s', (_topology, usesNats, lazyTools) => {
  const tracker = new StdioUpstream({
    instructions: 'Start with `echo`. Remove a board with delete_project.',
    tools: [defineReadOnlyTool('delete_project')],
    resources: ['note://a'],
  });
  const vault = new StdioUpstream({
    instructions: 'The vault is internal.',
    tools: [defineReadOnlyTool('get_secret')],
  });
  const cleanup = new AsyncDisposableStack();
  let issuer, gateway;

  beforeAll(async () => {
    issuer = cleanup.adopt(await OidcIssuer.start(), (server) => server.stop());
    const nats = usesNats ? cleanup.adopt(await startNats(), (server) => server.stop()) : undefined;
    if (nats) {
      const bus = cleanup.adopt(await connect({ servers: nats.url }), (connection) => connection.close());
      const announcement = JSON.stringify({
        replica: '1',
        instructions: 'count_words counts words. archive_project archives a PoC.',
        tools: ['count_words', 'archive_project'].map(defineReadOnlyTool),
      });
      bus.subscribe('groundwork.v1.roll-call', {
        callback: () => bus.publish('groundwork.v1.announce.extras', announcement),
      });
      await bus.flush();
    }
    const groundwork = new CliHarness({}, nats && { NATS_URL: nats.url })
      .behindGateway({
        tracker: tracker.entry,
        vault: vault.entry,
        deploy: new StdioUpstream().entry,
        ref: getReferenceStdioEntry(),
      })
      .configure({
        access: { rules: RULES },
        upstreams: { vault: { prefix: '' } },
        gateway: { lazyTools, startupSeconds: 60 },
      });
    cleanup.defer(() => groundwork.stopAll());
    gateway = await groundwork.serve([], issuer.env(RESOURCE));
  });
  afterAll(() => cleanup.disposeAsync());

  async function connectAs(role) {
    const client = await connectClient('1.x', {
      ...gateway,
      token: issuer.mint(RESOURCE, { sub: role, roles: [role] }),
    });
    return cleanup.adopt(client, () => client.close());
  }
  const callTool = async (client, name, input = {}) =>
    parseJsonContent(await client.callTool({ name, arguments: input }));

  it('do not extend a pattern for built-in tools to upstreams or plugins', async () => {
    const builder = await connectAs('builder');
    expect((await builder.listTools()).tools.map(({ name }) => name)).toContain('delete_project');
    expect(JSON.stringify(await builder.listTools())).not.toMatch(/tracker_|get_secret|archive_project/);
    expect((await callTool(builder, 'search_tools', { query: 'project' })).data.total).toBe(0);
    for (const name of ['tracker_delete_project', 'get_secret', 'archive_project']) {
      expect((await callTool(builder, name)).error.code).toBe('FORBIDDEN');
      expect((await callTool(builder, 'call_tool', { name })).error.code).toBe('FORBIDDEN');
    }
    await expect(builder.readResource({ uri: 'note://a' })).rejects.toThrow('No access rule');
    await expect(builder.getPrompt({ name: 'ref_test_simple_prompt' })).rejects.toThrow('No access rule');
    expect([...tracker.received, ...vault.received].filter(({ method }) => /call|read/.test(method))).toEqual(
      [],
    );
  });

  it("grant an upstream by * or by its prefix, also when a built-in tool's name has that prefix", async () => {
    expect(await callTool(await connectAs('reader'), 'deploy_echo', { a: 1 })).toEqual({ a: 1 });
    expect(await callTool(await connectAs('admin'), 'tracker_delete_project')).toContain('delete_project');
  });

  it('are reported by health when a pattern matches names that it does not grant', async () => {
    const { checks } = (await callTool(await connectAs('admin'), 'get_health')).data;
    expect(checks.filter(({ component }) => component === 'access')).toMatchObject(
      [
        /"\*_project".*tracker_delete_project/,
        /"get_\*".*get_secret/,
        /tracker_resources/,
        /ref_test_simple_prompt/,
      ].map((detail) => ({
        name: 'access.rules.0',
        status: 'warning',
        detail: expect.stringMatching(detail),
      })),
    );
  });

  it("limit instructions and prompts to the caller's tools", async () => {
    const [builder, reader, admin] = await Promise.all(['builder', 'reader', 'admin'].map(connectAs));
    const unavailableNames =
      /run_poc|cancel_run|list_projects|unlock_test|list_discoveries|agents:|archive_project|vault/;
    expect(builder.getInstructions()).toContain('create_project');
    expect(builder.getInstructions()).not.toMatch(unavailableNames);
    expect(JSON.stringify(await builder.getPrompt({ name: 'build' }))).not.toMatch(unavailableNames);

    expect(reader.getInstructions()).toContain('Start with `echo`.');
    expect(reader.getInstructions().includes('count_words')).toBe(usesNats);
    expect(reader.getInstructions()).not.toMatch(/delete_project|archive_project|vault|get_health/);
    expect(admin.getInstructions()).toMatch(/agents:[^]*run_poc[^]*Remove a board[^]*The vault is internal/);
  });
});
