import {
  CliHarness,
  connectClient,
  Latch,
  startReferenceHttpServer,
  StdioUpstream,
  waitUntil,
} from '@groundwork/testing';
import { ALL_CONNECTIONS, createSessionHeader, MODERN_META, parseJsonContent, post } from './gateway-calls';

const described = {
  name: 'described',
  title: 'Well described',
  description: 'Has everything.',
  inputSchema: { type: 'object', properties: { a: { type: 'string', 'x-vendor': 1 } } },
  outputSchema: { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] },
  annotations: { readOnlyHint: true, openWorldHint: false },
  _meta: { 'example.com/ui': 'card' },
};
const careless = {
  name: 'careless',
  inputSchema: { type: 'object', properties: { list: { type: 'array' } } },
  annotations: { readOnlyHint: true },
};

describe.each(ALL_CONNECTIONS)('upstreams, to a %s client on %s', (kind, transport) => {
  const scripted = new StdioUpstream({
    instructions: 'Echo first.',
    tools: [described, careless, { name: 42 }],
    resources: ['note://a'],
  });
  const groundwork = new CliHarness();
  const questions = [];
  const notices = [];
  let client, modern, answer;

  const call = (name, args, options) =>
    client.callTool({ name, arguments: args }, ...(kind === '1.x' ? [undefined, options] : [options]));

  beforeAll(async () => {
    modern = await startReferenceHttpServer();
    groundwork.behindGateway({ old: scripted.entry, new: { url: modern.url } });
    client = await connectClient(kind, transport === 'stdio' ? groundwork : await groundwork.serve(), {
      elicitation: {},
    });
    const elicit =
      kind === '1.x'
        ? (await import('@modelcontextprotocol/sdk/types.js')).ElicitRequestSchema
        : 'elicitation/create';
    client.setRequestHandler(elicit, ({ params }) => (questions.push(params.message), answer(params)));
    client.fallbackNotificationHandler = async (notice) => void notices.push(notice);
    await client.listTools();
  });
  afterAll(async () => {
    await client.close();
    await groundwork.stopAll();
    modern.stop();
  });

  it('keep their descriptions and instructions, and one careless or malformed tool spoils no other', async () => {
    const { tools } = await client.listTools();
    expect(tools.find(({ name }) => name === 'old_described')).toEqual({
      ...described,
      name: 'old_described',
    });
    expect(tools.find(({ name }) => name === 'old_careless').inputSchema.properties.list).toEqual({
      type: 'array',
      items: {},
    });
    expect(client.getInstructions()).toMatch(/"old".*\nEcho first\./);
  });

  it('get their arguments whole, at 200 KB too, with the caller’s own _meta', async () => {
    const args = { text: 'é'.repeat(100_000), nested: [{ n: null }] };
    expect(
      parseJsonContent(
        await client.callTool({ name: 'old_echo', arguments: args, _meta: { 'example.com/id': 7 } }),
      ),
    ).toEqual(args);
    expect(scripted.getCalls('echo').at(-1).params._meta).toEqual({
      'example.com/id': 7,
      traceparent: expect.stringMatching(/^00-\w{32}-\w{16}-00$/),
    });
  });

  it.each([
    [
      'a result',
      {
        content: [{ type: 'text', text: '{"n":1}' }],
        structuredContent: { n: 1 },
        _meta: { 'example.com/cost': 2 },
      },
    ],
    [
      'isError from a tool with an output schema',
      { content: [{ type: 'text', text: 'No such row' }], isError: true },
    ],
  ])('have %s arrive unchanged', async (_case, result) => {
    const arrived = await call('old_described', { result });
    expect(arrived).toMatchObject(result);
    expect(Object.keys(arrived).filter((key) => !(key in result) && key !== '_meta')).toEqual([]);
  });

  it('have a JSON-RPC error arrive with its own code and data', async () => {
    await expect(call('old_refuse')).rejects.toMatchObject({
      code: -31999,
      message: expect.stringMatching(/Not today$/),
      data: { until: 'tomorrow' },
    });
  });

  it('have "resource not found" arrive with the code of the client\'s revision', async () => {
    // The 2.x client would turn the code into -32602 by itself if the data named a URI.
    const data = kind === '1.x' ? { uri: 'note://b', tried: 2 } : { tried: 2 };
    await expect(call('old_refuse', { error: { code: -32002, data } })).rejects.toMatchObject({
      code: kind.includes('2026') ? -32602 : -32002,
      data,
    });
  });

  it('have a result past the limit rejected, and go on', async () => {
    expect(parseJsonContent(await call('old_big', { bytes: 11_000_000 })).error.code).toBe('TOO_LARGE');
    expect(parseJsonContent(await call('old_refuse', { bytes: 11_000_000 })).error.code).toBe('TOO_LARGE');
    expect(parseJsonContent(await call('old_big', { bytes: 3_000_000 }))).toHaveLength(3_000_000);
  });

  it('have an answer that is nested too deep rejected, and go on', async () => {
    const nested = (depth) => ({ content: [], structuredContent: { a: `<nest ${depth}>` } });
    for (const depth of [100_000, 1_000_000]) {
      const { error } = parseJsonContent(await call('old_reply_with', { result: nested(depth) }));
      expect(error).toMatchObject({ code: 'TOO_LARGE', message: expect.stringContaining('nested') });
    }
    expect(parseJsonContent(await call('old_refuse', { error: { data: '<nest 100000>' } })).error.code).toBe(
      'TOO_LARGE',
    );
    const { structuredContent } = await call('old_reply_with', { result: nested(990) });
    expect(JSON.stringify(structuredContent.a)).toHaveLength(1980);
  });

  it('report progress to the call that it belongs to', async () => {
    const seen = { a: [], b: [] };
    const gate = new Latch();
    const calls = ['a', 'b'].map((who) =>
      call(
        'old_wait',
        { who, gate: gate.file },
        { onprogress: ({ message }) => seen[who].push(JSON.parse(message).who) },
      ),
    );
    await waitUntil(() => expect(seen).toEqual({ a: ['a'], b: ['b'] }));
    gate.open();
    await Promise.all(calls);
    expect([new Set(seen.a), new Set(seen.b)]).toEqual([new Set('a'), new Set('b')]);
  });

  it('hear of a cancellation, with their own id of that call', async () => {
    const controller = new AbortController();
    const gate = new Latch();
    const other = call('old_wait', { gate: gate.file });
    await expect(
      call(
        'old_wait',
        { ms: 3_600_000 },
        { signal: controller.signal, onprogress: () => controller.abort() },
      ),
    ).rejects.toThrow();
    const { id } = scripted.getCalls('wait').find(({ params }) => params.arguments.ms === 3_600_000);
    await waitUntil(() =>
      expect(scripted.received.filter(({ method }) => method === 'notifications/cancelled')).toMatchObject([
        { params: { requestId: id } },
      ]),
    );
    gate.open();
    expect(parseJsonContent(await other)).toEqual({ gate: gate.file });
  });

  it('can ask the user, in the 2025 era', async () => {
    answer = () => ({ action: 'accept', content: { name: 'Me' } });
    expect(parseJsonContent(await call('old_ask'))).toEqual({ action: 'accept', content: { name: 'Me' } });
    expect(questions.splice(0)).toEqual(['Who is there?']);
  });

  it('can elicit from several users concurrently, in the 2026 era', async () => {
    answer = ({ message }) => ({ action: 'accept', content: { username: message } });
    const results = await Promise.all(['a', 'b'].map((message) => call('new_test_elicitation', { message })));
    expect(results.map((result) => parseJsonContent(result).content.username)).toEqual(['a', 'b']);
    expect(questions.splice(0).sort()).toEqual(['a', 'b']);
  });

  it('are declined a question that could belong to either of two calls', async () => {
    const controller = new AbortController();
    await new Promise((onprogress) =>
      call('old_wait', { ms: 3_600_000 }, { signal: controller.signal, onprogress }).catch(String),
    );
    const result = await call('old_ask');
    controller.abort();
    expect([parseJsonContent(result), questions]).toEqual([{ action: 'decline' }, []]);
  });

  it('can use header arguments and array results, which only 2026-07-28 has', async () => {
    const { structuredContent } = await call('new_regions', { region: 'north' });
    expect(structuredContent).toEqual(kind.includes('2026') ? ['north'] : { result: ['north'] });
  });

  it('serve their resources, templates, prompts and completions', async () => {
    const uris = (await client.listResources()).resources.map(({ uri }) => uri);
    expect(uris).toEqual(expect.arrayContaining(['agents://context', 'note://a', 'test://static-text']));
    expect((await client.readResource({ uri: 'test://template/7/data' })).contents[0].text).toBe(
      '{"id":"7"}',
    );
    const name = 'new_test_prompt_with_arguments';
    expect((await client.listPrompts()).prompts.map((prompt) => prompt.name)).toContain(name);
    expect(
      (await client.getPrompt({ name, arguments: { arg1: 'a', arg2: 'b' } })).messages[0].content.text,
    ).toBe('a and b');
    const complete = async (ref, argument) => (await client.complete({ ref, argument })).completion.values;
    expect(await complete({ type: 'ref/prompt', name }, { name: 'arg1', value: 'Par' })).toEqual(['Paris']);
    expect(
      await complete({ type: 'ref/resource', uri: 'test://template/{id}/data' }, { name: 'id', value: '1' }),
    ).toEqual(['123']);
  });

  it('have their changes announced', async () => {
    if (kind.includes('2026'))
      await client.listen({ toolsListChanged: true, resourceSubscriptions: ['note://a'] });
    else await client.subscribeResource({ uri: 'note://a' });
    await waitUntil(async () => expect(parseJsonContent(await call('old_touch'))).toEqual(['note://a']));
    await call('old_grow');
    await waitUntil(() =>
      expect(notices).toEqual(
        expect.arrayContaining([
          expect.objectContaining({ method: 'notifications/tools/list_changed' }),
          expect.objectContaining({
            method: 'notifications/resources/updated',
            params: expect.objectContaining({ uri: 'note://a' }),
          }),
        ]),
      ),
    );
    expect(parseJsonContent(await call('old_grown'))).toBe('grown');
  });
});

describe('callers that share a server', () => {
  const scripted = new StdioUpstream();
  const groundwork = new CliHarness().behindGateway({ s: scripted.entry });
  const wait = (args, more) => ({
    id: 1,
    method: 'tools/call',
    params: { name: 's_wait', arguments: args, ...more },
  });
  const session = () => createSessionHeader(gateway);
  let gateway;
  beforeAll(async () => (gateway = await groundwork.serve()));
  afterAll(() => groundwork.stopAll());

  it('each get their own reply to overlapping calls with one id, from one client or two', async () => {
    const [first, second] = [await session(), await session()];
    const calls = [first, first, second, {}].map((headers) => {
      const gate = new Latch();
      return { gate, reply: post(gateway, wait({ gate: gate.file }), { headers }) };
    });
    await waitUntil(() => expect(scripted.getCalls('wait')).toHaveLength(calls.length));
    for (const { gate, reply } of calls.toReversed()) {
      gate.open();
      const { id, result } = await (await reply).json();
      expect([id, parseJsonContent(result)]).toEqual([1, { gate: gate.file }]);
    }
    expect(scripted.pids).toHaveLength(1);
  });

  it("cannot cancel each other's calls", async () => {
    const [mine, theirs] = [await session(), await session()];
    const gate = new Latch();
    const running = await post(gateway, wait({ gate: gate.file }, { _meta: { progressToken: 'p' } }), {
      headers: mine,
    });
    for (const headers of [theirs, {}])
      await post(gateway, { method: 'notifications/cancelled', params: { requestId: 1 } }, { headers });
    gate.open();
    expect(await running.text()).toMatch(/"progressToken":"p"[^]*"id":1,"result".*gate/);
  });

  it('may close their socket mid-call, which stops that call and nothing else', async () => {
    const controller = new AbortController();
    await post(gateway, wait({ ms: 3_600_000 }, { _meta: { progressToken: 1 } }), {
      signal: controller.signal,
    });
    controller.abort();
    await waitUntil(() => expect(scripted.received.at(-1).method).toBe('notifications/cancelled'));
    expect((await (await post(gateway, wait({ ms: 0 }))).json()).result.isError).toBeUndefined();
  });

  it.each(['1.x', '2.x on 2026-07-28'])(
    'are not sent a question when a %s client cannot show it',
    async (kind) => {
      const client = await connectClient(kind, gateway);
      expect(parseJsonContent(await client.callTool({ name: 's_ask' }))).toEqual({ action: 'decline' });
      await client.close();
    },
  );

  it('are rejected a result that is too large even to read, and the server comes back', async () => {
    const big = async (bytes) =>
      (
        await (
          await post(gateway, {
            id: 1,
            method: 'tools/call',
            params: { name: 's_big', arguments: { bytes } },
          })
        ).json()
      ).result;
    expect(parseJsonContent(await big(50_000_000)).error.code).toBe('TOO_LARGE');
    await waitUntil(async () => expect(parseJsonContent(await big(5))).toHaveLength(5));
  });

  it.each([
    ['2025-11-25', {}],
    ['2026-07-28', MODERN_META],
  ])('get the same list in %s from the fast path as from the SDK', async (version, _meta) => {
    const headers = { 'mcp-protocol-version': version, 'mcp-method': 'tools/list' };
    const list = async (params) => {
      const body = await (
        await post(gateway, { id: 'a]"', method: 'tools/list', params }, { headers })
      ).text();
      return JSON.parse(body.slice(body.indexOf('{')));
    };
    const short = await list({ _meta });
    expect(short.result.tools.map(({ name }) => name)).toContain('s_echo');
    expect(short).toEqual(await list({ _meta, cursor: '' }));
  });

  it('are rejected when the 2026-07-28 headers name another tool than the body', async () => {
    const headers = {
      'mcp-protocol-version': '2026-07-28',
      'mcp-method': 'tools/call',
      'mcp-name': 's_echo',
    };
    expect(
      (await (await post(gateway, wait({ ms: 0 }, { _meta: MODERN_META }), { headers })).json()).error.code,
    ).toBe(-32020);
  });
});
