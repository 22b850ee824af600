import {
  CliHarness,
  connectClient,
  createTempDirectory,
  getReferenceStdioEntry,
  OidcIssuer,
  startNats,
  StdioUpstream,
  waitUntil,
} from '@groundwork/testing';
import { parseJsonContent, post } from './gateway-calls';

const RESOURCE = 'https://groundwork.example/mcp';
const HANDBOOK_TOOLS = [
  'list_processes',
  'get_process',
  'search_processes',
  'list_checklists',
  'get_checklist',
];
const PROJECT = {
  'AGENTS.md': 'The staging password is in the vault.',
  'processes/rollback.md': '# Rolling back\n',
  'src/hooks.ts': 'export function verifyWebhook() {}\n',
};
const RULES = [
  {
    roles: 'dev',
    tools: ['research', 'wiki_*', 'ref_*', '*_project', 'list_projects', 'get_project_status'],
  },
  { groups: 'payments', tools: 'research', projects: 'payments' },
  { scopes: 'extra', tools: 'wiki_echo' },
  { roles: 'reviewer', tools: 'get_project_status', pocs: 'team-*' },
  { roles: 'auditor', tools: 'read_audit' },
];

describe.each(['in one process', 'on NATS'])('a shared gateway, %s', (topology) => {
  const wiki = new StdioUpstream({ instructions: 'The wiki is internal.', resources: ['note://a'] });
  const clients = [];
  let issuer, nats, groundwork, gateway;

  beforeAll(async () => {
    issuer = await OidcIssuer.start();
    nats = topology === 'on NATS' ? await startNats() : undefined;
    const payments = createTempDirectory({ 'ledger.py': 'def reconcile_ledger():\n    pass\n' });
    groundwork = new CliHarness(PROJECT, nats && { NATS_URL: nats.url })
      .behindGateway({ wiki: wiki.entry, ref: getReferenceStdioEntry() })
      .configure({ access: { rules: RULES }, research: { projects: { payments: { path: payments } } } });
    const services = nats ? ['process-docs', 'context-enricher', 'poc-runner'] : [];
    [gateway] = await Promise.all([
      groundwork.serve([], issuer.env(RESOURCE)),
      ...services.map((name) => groundwork.startService(name)),
    ]);
  });
  afterAll(async () => {
    await Promise.all(clients.map((client) => client.close()));
    await groundwork.stopAll();
    await nats?.stop();
    issuer.stop();
  });

  const createCredentials = (sub, claims) => ({
    ...gateway,
    token: issuer.mint(RESOURCE, { sub, preferred_username: sub, ...claims }),
  });
  async function signIn(sub, claims = {}) {
    const client = await connectClient('2.x', createCredentials(sub, claims));
    clients.push(client);
    return Object.assign(client, {
      use: async (name, input = {}) => parseJsonContent(await client.callTool({ name, arguments: input })),
      names: async () => (await client.listTools()).tools.map(({ name }) => name),
    });
  }

  it('gives the handbook, and nothing else, to someone whom no rule names', async () => {
    const guest = await signIn('guest');
    expect(await guest.names()).toEqual(HANDBOOK_TOOLS);
    expect((await guest.use('get_process', { name: 'rollback' })).success).toBe(true);
    expect((await guest.listResources()).resources.map(({ uri }) => uri)).toEqual([
      'groundwork://processes/rollback',
    ]);
    expect((await guest.listResourceTemplates()).resourceTemplates).toHaveLength(2);
    expect((await guest.listPrompts()).prompts).toEqual([]);
    expect(guest.getInstructions()).not.toMatch(/wiki|research|get_health/);

    const hidden = [
      'research',
      'get_health',
      'read_audit',
      'list_projects',
      'wiki_echo',
      'wiki_no_such_tool',
    ];
    for (const name of hidden)
      expect([name, (await guest.use(name)).error.code]).toEqual([name, 'FORBIDDEN']);
    expect((await guest.use('call_tool', { name: 'wiki_echo' })).error.code).toBe('FORBIDDEN');
    const slip = async (name) => (await guest.use('call_tool', { name })).error.message;
    expect(await slip('get_proces')).toContain('Did you mean "get_process"?');
    for (const name of ['echo', 'wiki_ecko', 'reserch'])
      expect(await slip(name)).not.toContain('Did you mean');
    expect((await guest.use('search_tools', { query: 'echo' })).data).toMatchObject({ tools: [], total: 0 });
    const refused = [
      () => guest.readResource({ uri: 'agents://context' }),
      () => guest.readResource({ uri: 'note://a' }),
      () => guest.subscribeResource({ uri: 'note://a' }),
      () => guest.getPrompt({ name: 'ref_test_simple_prompt' }),
    ];
    for (const request of refused) await expect(request()).rejects.toThrow(/No access rule/);
    expect(wiki.received.filter(({ method }) => /call|read|subscribe/.test(method))).toEqual([]);
  });

  it('does not tell what it hides from what is not there, and records each rejection', async () => {
    const snoop = await signIn('snoop');
    const argument = { name: 'a', value: '' };
    const answersAbout = (name, uri) =>
      Promise.all(
        [
          snoop.getPrompt({ name }),
          snoop.complete({ ref: { type: 'ref/prompt', name }, argument }),
          snoop.readResource({ uri }),
          snoop.subscribeResource({ uri }),
          snoop.complete({ ref: { type: 'ref/resource', uri }, argument }),
        ].map((request) => request.catch(({ message }) => message.replace(name, '').replace(uri, ''))),
      );
    expect(await answersAbout('ref_test_simple_prompt', 'note://a')).toEqual(
      await answersAbout('ref_no_such_prompt', 'memo://b'),
    );
    const auditor = await signIn('auditor', { roles: ['auditor'] });
    expect((await auditor.use('read_audit', { caller: 'snoop', outcome: 'FORBIDDEN' })).data.total).toBe(10);
  });

  it('gives what a rule names, still under the guard', async () => {
    const [dev, script] = [
      await signIn('dev', { roles: ['dev'] }),
      await signIn('script', { scope: 'groundwork extra' }),
    ];
    expect(await script.names()).toEqual([...HANDBOOK_TOOLS, 'wiki_echo']);
    expect(await script.use('wiki_echo', { a: 1 })).toEqual({ a: 1 });
    expect(dev.getInstructions()).toContain('The wiki is internal.');
    expect((await dev.readResource({ uri: 'note://a' })).contents).toHaveLength(1);
    expect((await dev.readResource({ uri: 'agents://context' })).contents[0].text).toContain('vault');
    expect((await dev.getPrompt({ name: 'ref_test_simple_prompt' })).messages).toHaveLength(1);
    expect((await dev.use('wiki_write')).error.code).toBe('FORBIDDEN');
  });

  it('keeps each repository to those whom a rule names', async () => {
    const [dev, teller] = [
      await signIn('dev', { roles: ['dev'] }),
      await signIn('teller', { groups: ['payments'] }),
    ];
    const cited = async (client, question, project) => {
      const { data, error } = await client.use('research', { question, project });
      return data?.evidence[0].path ?? error.code;
    };
    expect(await cited(dev, 'verify webhook')).toBe('src/hooks.ts');
    expect(await cited(teller, 'reconcile ledger', 'payments')).toBe('ledger.py');
    expect(await cited(dev, 'reconcile ledger', 'payments')).toBe('FORBIDDEN');
    expect(await cited(teller, 'verify webhook')).toBe('FORBIDDEN');
  });

  it('does not let research tell what inspect_environment would not', async () => {
    const dev = await signIn('dev', { roles: ['dev'] });
    const question = 'how much memory does this host have?';
    const getSources = ({ data }) => data.evidence.map(({ source }) => source);
    expect(getSources(JSON.parse((await groundwork.run(['research', question, '--json'])).stdout))).toContain(
      'environment',
    );
    expect(getSources(await dev.use('research', { question }))).not.toContain('environment');
  });

  it("keeps a user's PoC from others, unless a rule shares it", async () => {
    const [ada, bob] = [await signIn('ada', { roles: ['dev'] }), await signIn('bob', { roles: ['dev'] })];
    const reviewer = await signIn('reviewer', { roles: ['reviewer'] });
    for (const name of ['secret', 'team-demo'])
      expect((await ada.use('create_project', { name })).success).toBe(true);
    const fetchStatus = async (client, name) =>
      (await client.use('get_project_status', { name })).error?.code ?? 'found';

    expect(await fetchStatus(ada, 'secret')).toBe('found');
    expect(await fetchStatus(bob, 'secret')).toBe('PROJECT_NOT_FOUND');
    expect((await bob.use('list_projects')).data.projects).toEqual([]);
    expect((await bob.use('create_project', { name: 'copy', template: 'secret' })).success).toBe(false);
    const listsIt = async (client) => JSON.stringify(await client.listResources()).includes('secret');
    expect([await listsIt(ada), await listsIt(bob)]).toEqual([true, false]);
    expect([await fetchStatus(reviewer, 'team-demo'), await fetchStatus(reviewer, 'secret')]).toEqual([
      'found',
      'PROJECT_NOT_FOUND',
    ]);
    await bob.use('create_project', { name: 'team-demo' });
    expect([await fetchStatus(bob, 'team-demo'), await fetchStatus(reviewer, 'team-demo')]).toEqual([
      'found',
      'AMBIGUOUS_NAME',
    ]);
  });

  it('answers a flood with 429 and Retry-After, to that caller alone', async () => {
    const call = { method: 'tools/call', params: { name: 'list_checklists' } };
    const batch = JSON.stringify(Array.from({ length: 101 }, (_, id) => ({ jsonrpc: '2.0', id, ...call })));
    const { url, token } = createCredentials('flood');
    const refused = await fetch(url, {
      method: 'POST',
      body: batch,
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    });
    expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '1']);
    expect((await refused.json()).error.data.code).toBe('RATE_LIMITED');
    expect((await post(createCredentials('calm'), { id: 1, ...call })).status).toBe(200);
  });

  it('has left a trail of all that, for auditors', async () => {
    await post({ ...gateway, token: 'forged' }, { id: 1, method: 'tools/list' });
    await groundwork.run(['process', 'list']);
    const auditor = await signIn('auditor', { roles: ['auditor'] });
    const events = async (filter) => (await auditor.use('read_audit', { ...filter, limit: 100 })).data.events;

    expect((await events({ caller: 'ada', tool: 'create_project' })).slice(0, 3)).toMatchObject([
      { event: 'command_invoked', platform: 'mcp', callerName: 'ada' },
      { event: 'command_completed', outcome: 'success', durationMs: expect.any(Number) },
      { event: 'project_created', traceId: expect.stringMatching(/^\w{32}$/) },
    ]);
    expect(await events({ caller: 'guest', tool: 'research' })).toMatchObject([
      { event: 'command_failed', outcome: 'FORBIDDEN' },
    ]);
    expect(await events({ outcome: 'RATE_LIMITED' })).toMatchObject([
      { callerName: 'flood', tool: 'list_checklists' },
    ]);
    expect(await events({ tool: 'sign_in' })).toMatchObject([{ caller: 'unknown', outcome: 'AUTH_FAILED' }]);
    expect(await events({ tool: 'list_processes' })).toMatchObject([{ caller: 'local', platform: 'cli' }]);
    expect(JSON.stringify(await events({}))).not.toMatch(/webhook|team-demo/);
    await waitUntil(async () =>
      expect((await groundwork.run(['audit', '--caller', 'guest'])).stdout).toMatch(
        /guest +wiki_echo +FORBIDDEN[^]*wiki_echo +2 +2 +1/,
      ),
    );
  });
});
