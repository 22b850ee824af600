import { CliHarness, parseRaw, RawClient, startNats, startRawUpstream, waitUntil } from '@groundwork/testing';
import * as fc from 'fast-check';
import { connect } from 'nats';

const KINDS = [
  'stdio_legacy',
  'stdio_modern',
  'json_legacy',
  'json_modern',
  'events_legacy',
  'events_modern',
  'sse_legacy',
];
const BIG = '8123456789012345679';
const NUMBERS = `[${BIG},0.1234567890123456789012345,1e400,-1e-400,-0,1.0,1.10,1E5,9007199254740992,7,0.5]`;
const ARGUMENTS = `{"numbers":${NUMBERS}}`;
const PLUGIN_SCHEMA = `{"type":"object","properties":{"id":{"type":"integer","maximum":18446744073709551615},"fallback":{"type":"integer","default":${BIG}}}}`;

const numberText = fc.stringMatching(/^-?(0|[1-9][0-9]{0,30})(\.[0-9]{1,30})?([eE][+-]?[0-9]{1,3})?$/);
const unicode = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({
    unit: fc.constantFrom('"', '\\', '1.0', ':', '\n', '\u2028', '\0', '\ud800', '\ufeff', 'data: ', '😀'),
  }),
);
const { value: jsonValue } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    numberText.map(parseRaw),
    unicode,
    fc.array(tie('value'), { maxLength: 4 }),
    fc.dictionary(unicode, tie('value'), { maxKeys: 4 }),
  ),
}));

let upstreams, groundwork, gateway, nats, bus;
beforeAll(async () => {
  upstreams = await Promise.all(KINDS.map(startRawUpstream));
  nats = await startNats();
  bus = await connect({ servers: nats.url });
  startPlugin();
  groundwork = new CliHarness()
    .behindGateway(Object.fromEntries(KINDS.map((kind, index) => [kind, upstreams[index].entry])))
    .configure({ gateway: { startupSeconds: 50 } });
  gateway = await groundwork.serve();
});
afterAll(async () => {
  await Promise.all([groundwork.stopAll(), bus.close()]);
  for (const upstream of upstreams) upstream.stop?.();
  await nats.stop();
});

function startPlugin() {
  const tool = `{"name":"mirror","annotations":{"readOnlyHint":true},"inputSchema":${PLUGIN_SCHEMA}}`;
  bus.subscribe('groundwork.v1.roll-call', {
    callback: () => bus.publish('groundwork.v1.announce.numbers', `{"replica":"1","tools":[${tool}]}`),
  });
  bus.subscribe('groundwork.v1.call.numbers.*', {
    callback(_error, message) {
      message.respond(`{"type":"progress","progress":1.0,"total":${BIG}}`);
      message.respond(JSON.stringify({ type: 'result', data: parseRaw(message.string()).input }));
    },
  });
}

const callTool = (client, name, json, extraParams = {}) =>
  client.request('tools/call', { name, arguments: parseRaw(json), ...extraParams });
const removeWhitespace = (text) => text.replace(/\s/g, '');

describe.each([
  ['stdio', 'legacy'],
  ['stdio', 'modern'],
  ['HTTP', 'legacy'],
  ['HTTP', 'modern'],
])('a client on %s in the %s era', (transport, era) => {
  let client;
  beforeAll(async () => {
    client = await new RawClient(
      transport === 'HTTP' ? gateway : groundwork.start(['serve', '--stdio']),
      era,
    ).connect();
  });

  it.each(KINDS)('exchanges arbitrary Unicode and numbers with a %s server', async (kind) => {
    await fc.assert(
      fc.asyncProperty(jsonValue, numberText.map(parseRaw), async (value, number) => {
        const json = JSON.stringify({ value, number });
        const messages = [];
        client.onMessage = (message) => messages.push(message);
        const _meta = { 'test/echo': value, progressToken: parseRaw(BIG) };
        const response = await callTool(client, `${kind}_echo`, json, { _meta });
        expect(JSON.parse(response).result.content[0].text).toBe(json);
        expect(response).toContain(`"structuredContent":${json}`);
        expect(response).toContain(`"test/echo":${JSON.stringify(value)}`);
        expect(response).toContain('"priority":1.0');
        expect(response).not.toContain('groundwork/');
        const progress = `{"progress":${number.rawJSON},"total":${number.rawJSON},"progressToken":${BIG}}`;
        if (!kind.startsWith('json')) expect(messages).toEqual([expect.stringContaining(progress)]);
      }),
      { seed: 13, numRuns: 25, examples: [[parseRaw(NUMBERS), parseRaw('1e400')]] },
    );
  });

  it.each(KINDS)('gets the error data of a %s server, also through call_tool', async (kind) => {
    expect(await callTool(client, `${kind}_fail`, ARGUMENTS)).toContain(`"data":${ARGUMENTS}`);
    expect(await callTool(client, 'call_tool', `{"name":"${kind}_echo","arguments":${ARGUMENTS}}`)).toContain(
      `"structuredContent":${ARGUMENTS}`,
    );
  });

  it.each(KINDS.filter((kind) => kind !== 'json_legacy'))(
    'answers a question of a %s server',
    async (kind) => {
      const answer = parseRaw(`{"action":"accept","content":{"id":${BIG}}}`);
      let question;
      client.onMessage = (message) =>
        void client.send({ id: parseRaw((question = message)).id, result: answer });
      let response = await callTool(client, `${kind}_ask`, '{}');
      if (era === 'modern') {
        const { requestState, inputRequests } = JSON.parse((question = response)).result;
        const inputResponses = { [Object.keys(inputRequests)[0]]: answer };
        response = await callTool(client, `${kind}_ask`, '{}', { requestState, inputResponses });
      }
      expect(question).toContain(`"minimum":1.0,"maximum":1e400,"default":${BIG}`);
      expect(response).toContain(`"content":{"id":${BIG}}`);
    },
  );

  it('lists schemas and resources with their numbers', async () => {
    const schema = `{"type":"integer","minimum":-0,"maximum":18446744073709551615,"default":${BIG},"enum":[${BIG},1.0]}`;
    const { tools } = parseRaw(await client.request('tools/list')).result;
    for (const kind of KINDS) {
      const { inputSchema, outputSchema } = tools.find(({ name }) => name === `${kind}_echo`);
      expect(JSON.stringify([inputSchema.properties.id, outputSchema.properties.id])).toBe(
        `[${schema},${schema}]`,
      );
    }
    expect(await callTool(client, 'search_tools', '{"query":"echo"}')).toContain(schema);
    expect((await client.request('resources/list')).match(/"size":9007199254740993\b/g)).toHaveLength(
      KINDS.length,
    );
  });

  it('gets structured content that is one number', async () => {
    const response = await callTool(client, 'stdio_modern_scalar', `{"value":${BIG}}`);
    expect(response).toContain(`"structuredContent":${era === 'legacy' ? `{"result":${BIG}}` : BIG}`);
    if (era === 'legacy') expect(JSON.parse(response).result.content).toEqual([{ type: 'text', text: BIG }]);
  });

  it.each([BIG, '9007199254740992', '1.0', '-0', '1E5'])('gets the request id %s back', async (id) => {
    for (const method of ['tools/list', 'prompts/list', 'tools/call', 'no/such/method']) {
      const params = method === 'tools/call' ? { name: 'stdio_legacy_echo' } : {};
      const response = await client.request(method, params, parseRaw(id));
      expect(response).toContain(`"id":${id}`);
      expect('result' in JSON.parse(response)).toBe(method !== 'no/such/method');
    }
  });

  it('passes any spelling of an ordinary number to a built-in tool', async () => {
    const search = async (limit) =>
      JSON.parse(await callTool(client, 'search_tools', `{"query":"echo","limit":${limit}}`)).result
        .structuredContent;
    for (const limit of ['5.0', '0.5E1']) expect((await search(limit)).data.tools).toHaveLength(5);
    for (const limit of ['1.50', '1e400', BIG])
      expect((await search(limit)).error.code).toBe('VALIDATION_ERROR');
  });

  it('is told that a number is not an object', async () => {
    expect(JSON.parse(await callTool(client, 'stdio_legacy_echo', '1.0')).error.code).toBe(-32602);
  });
});

describe('a plugin on NATS', () => {
  it('exchanges exact numbers, and still has its arguments validated', async () => {
    const client = await new RawClient(
      await groundwork.serve([], { NATS_URL: nats.url }),
      'legacy',
    ).connect();
    await waitUntil(async () => expect(await client.request('tools/list')).toContain(PLUGIN_SCHEMA));
    const messages = [];
    client.onMessage = (message) => messages.push(message);
    const response = await callTool(client, 'mirror', `{"id":${BIG},"numbers":${NUMBERS}}`, {
      _meta: { progressToken: 1 },
    });
    const data = `"data":{"id":${BIG},"fallback":${BIG},"numbers":${NUMBERS}}`;
    expect(response).toContain(data);
    expect(JSON.parse(response).result.content[0].text).toContain(data);
    expect(messages).toEqual([expect.stringContaining(`"progress":1.0,"total":${BIG}`)]);
    for (const id of ['1.50', '1e30', '"1"'])
      expect(await callTool(client, 'mirror', `{"id":${id}}`)).toContain('VALIDATION_ERROR');
  });
});

describe.each(['local', 'remote'])('the %s command line', (location) => {
  const runCommand = async (...args) =>
    removeWhitespace(
      (await groundwork.run([...args, ...(location === 'remote' ? ['--url', gateway.url] : [])])).stdout,
    );

  it('prints the numbers of a result', async () => {
    expect(await runCommand('call', 'stdio_legacy_echo', ARGUMENTS)).toBe(ARGUMENTS);
    expect(await runCommand('call', 'events_modern_scalar', `{"value":${ARGUMENTS}}`)).toBe(ARGUMENTS);
    const json = await runCommand('call', 'json_legacy_echo', ARGUMENTS, '--json');
    expect(json).toContain(`"structuredContent":${ARGUMENTS}`);
    expect(json).toContain('"priority":1.0');
  });

  it('prints the numbers of a schema', async () => {
    expect(await runCommand('tools', 'stdio_legacy_echo', '--json')).toContain(`"default":${BIG}`);
  });
});
