import { CLIENT_KINDS, CliHarness, connectClient, startNats } from '@groundwork/testing';
import { HANDBOOK } from './handbook';

describe.each(['in one process', 'with NATS'])('the built gateway %s', (mode) => {
  let groundwork, gateway, nats;

  beforeAll(async () => {
    groundwork = new CliHarness(HANDBOOK);
    if (mode === 'with NATS') {
      nats = await startNats();
      await groundwork.startService('process-docs', { NATS_URL: nats.url });
      // Only the service may know where the handbook is.
      Object.assign(groundwork.env, { NATS_URL: nats.url, PROCESS_DIR: '/nowhere' });
    }
    gateway = await groundwork.serve();
  });
  afterAll(async () => {
    await groundwork.stopAll();
    await nats?.stop();
  });

  describe.each(['stdio', 'HTTP'].flatMap((transport) => CLIENT_KINDS.map((kind) => [kind, transport])))(
    'to a %s client on %s',
    (kind, transport) => {
      let client;
      const call = (name, args) => client.callTool({ name, arguments: args });
      beforeAll(async () => {
        client = await connectClient(kind, transport === 'stdio' ? groundwork : gateway);
        // The clients check each result against the output schema that they have listed.
        await client.listTools();
      });
      afterAll(() => client.close());

      it('introduces itself and its tools', async () => {
        expect(client.getNegotiatedProtocolVersion?.() === '2026-07-28').toBe(kind.includes('2026'));
        expect(client.getInstructions()).toContain('search_processes');
        const { tools } = await client.listTools();
        expect(tools.find(({ name }) => name === 'get_process')).toMatchObject({
          inputSchema: { required: ['name'] },
          annotations: { readOnlyHint: true },
        });
      });

      it('answers with the same envelope as structure and as text', async () => {
        const { structuredContent, content, isError } = await call('search_processes', {
          query: 'how do I revert a release?',
        });
        expect(structuredContent).toMatchObject({ success: true, meta: { duration_ms: expect.any(Number) } });
        expect(structuredContent.data.results[0]).toMatchObject({ path: 'ops/Roll back é.md', line: 7 });
        expect(JSON.parse(content[0].text)).toEqual(structuredContent);
        expect(isError).toBeFalsy();
      });

      it('reads the handbook', async () => {
        const data = async (...args) => (await call(...args)).structuredContent.data;
        expect(await data('list_processes')).toMatchObject({ total: 2 });
        expect((await data('get_process', { name: 'Code Review' })).content).toContain('Two people approve.');
        expect((await data('list_checklists', {})).checklists).toMatchObject([{ name: 'pull-request' }]);
        expect((await data('get_checklist', { name: 'pull-request' })).content).toContain('Tests pass');
      });

      it.each([
        ['an unknown document', { name: 'nothing' }, 'PROCESS_NOT_FOUND'],
        ['a missing argument', {}, 'VALIDATION_ERROR'],
        ['a misspelt argument', { name: 'code-review', sektion: 'x' }, 'VALIDATION_ERROR'],
        ['a request past the limit', { name: 'x'.repeat(8_000_001) }, 'TOO_LARGE'],
        ['a request a quarter past it', { name: 'x'.repeat(10_000_000) }, 'TOO_LARGE'],
      ])('reports %s as a failed result with a next step', async (_case, args, code) => {
        expect(await call('get_process', args)).toMatchObject({
          isError: true,
          structuredContent: { success: false, error: { code, suggestion: expect.stringMatching(/\w/) } },
        });
      });

      it('rejects a request well past the limit unread, and goes on', async () => {
        await expect(call('get_process', { name: 'x'.repeat(13_000_000) })).rejects.toThrow(/requestBytes/);
        expect((await call('list_processes')).isError).toBeFalsy();
      });

      it('rejects an unknown tool, and an internal contract', async () => {
        await expect(call('get_proces', {})).rejects.toThrow('Did you mean "get_process"?');
        await expect(call('nothing', {})).rejects.toMatchObject({ code: -32602 });
        await expect(call('processes_read', { name: 'code-review' })).rejects.toMatchObject({ code: -32602 });
      });

      it('serves every resource that it lists', async () => {
        const { resources } = await client.listResources();
        const read = await Promise.all(resources.map(({ uri }) => client.readResource({ uri })));
        expect(read.map(({ contents }) => contents[0].text)).toEqual(
          ['Run the tests', 'Two people', 'Stay calm', 'Tests pass'].map((text) =>
            expect.stringContaining(text),
          ),
        );
        expect(resources[0].uri).toBe('agents://context');
      });

      it('completes the name of a procedure', async () => {
        const ref = { type: 'ref/resource', uri: 'groundwork://processes/{+name}' };
        const { completion } = await client.complete({ ref, argument: { name: 'name', value: 'ops/roll' } });
        expect(completion.values).toEqual(['ops/Roll back é']);
      });

      it.each(['groundwork://processes/..%2FAGENTS', 'groundwork://processes/%', 'file:///nothing'])(
        'has nothing at %s',
        async (uri) => {
          await expect(client.readResource({ uri })).rejects.toMatchObject({ code: -32602 });
        },
      );
    },
  );
});

describe('a gateway whose service is not running', () => {
  it('lists its tools, and says which service to start', async () => {
    const nats = await startNats();
    const client = await connectClient('2.x', new CliHarness({}, { NATS_URL: nats.url }));
    const { tools } = await client.listTools();
    const { structuredContent } = await client.callTool({ name: 'list_processes' });
    await Promise.all([client.close(), nats.stop()]);
    expect(tools.map(({ name }) => name)).toContain('list_processes');
    expect(structuredContent.error).toMatchObject({
      code: 'SERVICE_UNAVAILABLE',
      suggestion: expect.stringContaining('groundwork service process-docs'),
    });
  });
});

describe('a long list of resources', () => {
  it('comes in pages that hold each document once', async () => {
    const files = Object.fromEntries(
      Array.from({ length: 650 }, (_, i) => [`processes/p${i}.md`, `# P${i}`]),
    );
    const client = await connectClient('1.x', new CliHarness({ ...files, 'checklists/c.md': '# C' }));
    const uris = [];
    let cursor;
    do {
      const page = await client.listResources({ cursor });
      uris.push(...page.resources.map(({ uri }) => uri));
      cursor = page.nextCursor;
    } while (cursor);
    await client.close();
    expect([uris.length, new Set(uris).size]).toEqual([652, 652]);
  });
});
