import { CliHarness, connectClient, HttpUpstream, StdioUpstream, waitUntil } from '@groundwork/testing';
import { ALL_CONNECTIONS, listToolNames, parseJsonContent } from './gateway-calls';

describe('the read-only guard', () => {
  const scripted = new StdioUpstream();
  const groundwork = new CliHarness()
    .behindGateway({ s: scripted.entry })
    .configure({ upstreams: { s: { deny: ['env*'] } } });
  let gateway;
  beforeAll(async () => (gateway = await groundwork.serve()));
  afterAll(() => groundwork.stopAll());

  it.each(ALL_CONNECTIONS)(
    'hides and rejects for a %s client on %s, also through call_tool',
    async (kind, transport) => {
      const client = await connectClient(kind, transport === 'stdio' ? groundwork : gateway);
      for (const tool of ['write', 'unannotated', 'environment']) {
        const name = `s_${tool}`;
        for (const call of [{ name }, { name: 'call_tool', arguments: { name } }]) {
          const result = await client.callTool(call);
          expect([result.isError, parseJsonContent(result).error.code]).toEqual([true, 'FORBIDDEN']);
        }
        expect(await listToolNames(client)).not.toContain(name);
        expect(scripted.getCalls(tool)).toEqual([]);
      }
      expect(await listToolNames(client)).toContain('s_echo');
      await client.close();
    },
  );

  it('says what is hidden in the log and in doctor, with a line that allows it immediately', async () => {
    const line = 'upstreams: { "s": { allow: ["write"] } }';
    await gateway.program.printed(
      /Hidden as not read-only: write, write_and_crash, unannotated\. Hidden as denied: environment/,
    );
    expect(gateway.program.stderr).toContain(JSON.stringify(line).slice(1, -1));
    const advice = `${groundwork.stateDirectory}/config.yaml, adding only the keys that it lacks: ${line}`;
    expect((await groundwork.run(['doctor'])).stdout).toContain(advice);
    expect((await groundwork.run(['call', 's_write'])).stderr).toContain(advice);

    const client = await connectClient('2.x', gateway);
    const lives = scripted.pids.length;
    groundwork.configure(line);
    await waitUntil(async () => expect(await listToolNames(client)).toContain('s_write'));
    expect(parseJsonContent(await client.callTool({ name: 's_write' }))).toBe('write');
    expect(scripted.pids).toHaveLength(lives);

    groundwork.configure('upstreams: { s: { alow: [] } }');
    await gateway.program.printed(/upstreams\.s: there is no \\"alow\\".* The earlier policy still applies/);
    expect(await listToolNames(client)).toContain('s_write');
    await client.close();
  });
});

describe('a policy that applies to nothing', () => {
  it('is a warning in the log and in doctor when it would have denied something', async () => {
    const groundwork = new CliHarness()
      .behindGateway({ github: new StdioUpstream().entry, off: { command: 'x', disabled: true } })
      .configure({
        upstreams: {
          githbu: { deny: 'echo' },
          GitHub: { deny: ['enviroment', 'github_wait', '*secret*'] },
          elsewhere: { allow: 'write' },
          off: { deny: 'echo' },
        },
      });
    const { program } = await groundwork.serve();
    await program.printed(/"warn".*upstreams\.githbu|upstreams\.githbu.*"warn"/);
    const { checks } = JSON.parse((await groundwork.run(['doctor', '--json'])).stdout).data;
    await groundwork.stopAll();
    expect(checks.filter(({ component }) => component === 'upstream')).toMatchObject([
      { name: 'github', status: 'warning', detail: expect.stringMatching(/denies enviroment, which/) },
      { name: 'off', status: 'ok' },
      { name: 'upstreams.githbu', status: 'warning', suggestion: expect.stringContaining('github') },
      { name: 'upstreams.GitHub', status: 'ok', detail: expect.stringContaining('only its "deny"') },
      { name: 'upstreams.elsewhere', status: 'ok' },
    ]);
  });
});

describe('an "allow" that allows nothing', () => {
  it('is a warning, with the name that was meant', async () => {
    const groundwork = new CliHarness().behindGateway({ github: new StdioUpstream().entry }).configure({
      upstreams: {
        github: { allow: ['wriet', 'github_write', 'make_*', 'unann*'] },
        githbu: { allow: 'write' },
      },
    });
    const { checks } = JSON.parse((await groundwork.run(['doctor', '--json'])).stdout).data;
    expect(checks.filter(({ component }) => component === 'upstream')).toMatchObject([
      {
        status: 'warning',
        detail: expect.stringContaining('allows wriet, github_write, make_*, which it does not have.'),
        suggestion: expect.stringContaining('no prefix'),
      },
      { status: 'warning', detail: expect.stringContaining('Did you mean "github"?') },
    ]);
  });
});

it('warns of an excluded name that is no tool of the server', async () => {
  const entry = { ...new StdioUpstream().entry, excludeTools: ['github_write', 'echo', 'make_*'] };
  const { stdout } = await new CliHarness().behindGateway({ github: entry }).run(['doctor', '--json']);
  expect(JSON.parse(stdout).data.checks.find(({ name }) => name === 'github')).toMatchObject({
    status: 'warning',
    detail: expect.stringContaining('excludes github_write, which'),
  });
});

describe('a file of servers that gives none', () => {
  it('fails the list of tools when it is named and cannot be read', async () => {
    expect(await new CliHarness().run(['tools', '--mcp-config', 'nope.json'])).toMatchObject({
      exitCode: 1,
      stdout: '',
      stderr: expect.stringContaining('nope.json does not exist'),
    });
  });

  it('is named as the cause of a missing tool', async () => {
    const groundwork = new CliHarness({
      'a.json': '',
      '.mcp.json': '{"mcpServers":{"s":{"command":"x"}}}',
    });
    const said = async (...args) => (await groundwork.run(args)).stderr;
    expect(await said('call', 's_echo', '--mcp-config', 'a.json')).toContain('a.json is empty');
    expect(await said('find-tools', 'echo')).toMatch(
      /No tool matches.* s: .*not trusted yet.*groundwork trust/,
    );
  });

  it('stays in the line that serve gives for connecting', async () => {
    const groundwork = new CliHarness().behindGateway({});
    const { program } = await groundwork.serve();
    await program.printed(/connect claude-code.* --mcp-config /);
    await groundwork.stopAll();
    expect(program.stdout).toContain(`--mcp-config ${groundwork.userHome}/mcp.json`);
  });
});

describe('lazy mode', () => {
  const tool = (name, description, readOnlyHint = true) => ({
    name,
    description,
    inputSchema: { type: 'object' },
    annotations: { readOnlyHint },
  });
  const tools = [
    tool('list_pull_requests', 'Lists the pull requests of a repository.'),
    tool('merge_pull_request', 'Merges one.', false),
    tool('get_weather', 'The forecast.'),
  ];

  it('offers search_tools and call_tool in place of the listings, under the same guard', async () => {
    const groundwork = new CliHarness()
      .behindGateway({ hub: new StdioUpstream({ tools }).entry })
      .configure({ gateway: { lazyTools: true } });
    const client = await connectClient('1.x', groundwork);
    const names = await listToolNames(client);
    const { structuredContent } = await client.callTool({
      name: 'search_tools',
      arguments: { query: 'which pull requsts are there?' },
    });
    const result = await client.callTool({
      name: 'call_tool',
      arguments: { name: 'hub_list_pull_requests', arguments: {} },
    });
    const misuse = await client.callTool({ name: 'call_tool', arguments: { tool: 'x' } });
    const slips = await Promise.all(
      ['get_weather', 'get-wether', 'hub_get_wether', 'merge_pull_request'].map((name) =>
        client.callTool({ name: 'call_tool', arguments: { name } }),
      ),
    );
    await client.close();

    expect(
      slips.map((slip) => [slip.isError, /mean "(.*)"/.exec(parseJsonContent(slip).error.message)?.[1]]),
    ).toEqual([
      [true, 'hub_get_weather'],
      [true, 'hub_get_weather'],
      [true, 'hub_get_weather'],
      [true, undefined],
    ]);
    expect(parseJsonContent(slips[0]).error.suggestion).toContain('search_tools');
    expect(names.filter((name) => /^hub_|_tools?$/.test(name))).toEqual(['search_tools', 'call_tool']);
    expect(structuredContent.data.tools).toMatchObject([
      { name: 'hub_list_pull_requests', inputSchema: { type: 'object' } },
    ]);
    expect(parseJsonContent(result)).toBe('list_pull_requests');
    expect(parseJsonContent(misuse).error.code).toBe('VALIDATION_ERROR');
  });
});

describe('what a server gets to see', () => {
  it("is neither the caller's token nor another service's", async () => {
    const remote = await new HttpUpstream().start();
    const secrets = {
      GROUNDWORK_TOKEN: 'marker-caller',
      GITHUB_TOKEN: 'marker-github',
      AZURE_AI_FOUNDRY_API_KEY: 'marker-azure',
    };
    const groundwork = new CliHarness({}, secrets).behindGateway({
      local: { ...new StdioUpstream().entry, env: { API_KEY: 'own-key-of-local' } },
      remote: { ...remote.entry, headers: { 'x-key': 'own-key-of-remote' } },
    });
    const client = await connectClient('2.x', await groundwork.serve());
    const environment = parseJsonContent(await client.callTool({ name: 'local_environment' }));
    await client.callTool({ name: 'remote_echo' });
    await Promise.all([client.close(), groundwork.stopAll()]);
    await remote.stop();

    expect(environment.API_KEY).toBe('own-key-of-local');
    expect(remote.headers.at(-1)['x-key']).toBe('own-key-of-remote');
    expect(JSON.stringify(environment)).not.toMatch(/marker|own-key-of-remote/);
    expect(JSON.stringify([remote.headers, remote.received])).not.toMatch(/marker|own-key-of-local/);
  });
});

describe('Work IQ and Groundwork itself', () => {
  it('are not started, nor exposed when in disguise, whatever the policy says', async () => {
    const [named, disguised] = [new StdioUpstream(), new StdioUpstream({ name: 'WorkIQ' })];
    const everything = { allow: ['*'] };
    const groundwork = new CliHarness().configure({
      upstreams: { workiq: everything, office: everything, loop: everything },
      // The gateway would wait for itself until this is over.
      gateway: { startupSeconds: 0.1 },
    });
    const gateway = await groundwork.behindGateway({}).serve();
    groundwork.behindGateway({
      workiq: named.entry,
      office: disguised.entry,
      self: { command: 'groundwork', args: ['serve', '--stdio'] },
      loop: { url: gateway.url, headers: { authorization: `Bearer ${gateway.token}` } },
    });
    const client = await connectClient('2.x', gateway);
    await waitUntil(async () => {
      const { checks } = (await client.callTool({ name: 'get_health' })).structuredContent.data;
      expect(checks.filter(({ detail }) => detail.startsWith('Left out')).map(({ name }) => name)).toEqual([
        'workiq',
        'office',
        'self',
        'loop',
      ]);
    });
    expect((await listToolNames(client)).filter((name) => /^(workiq|office|self|loop)_/.test(name))).toEqual(
      [],
    );
    await expect(client.callTool({ name: 'office_echo' })).rejects.toMatchObject({ code: -32602 });
    await Promise.all([client.close(), groundwork.stopAll()]);
    expect([named.pids, disguised.getCalls('echo')]).toEqual([[], []]);
  });
});
