import { CliHarness, connectClient, Context7 } from '@groundwork/testing';

const ZOD = { id: '/colinhacks/zod', title: 'Zod', description: 'Schemas', docs: 'Call z.object().' };

describe('Context7 behind the gateway', () => {
  let context7;
  beforeEach(async () => (context7 = await Context7.start([ZOD])));
  afterEach(() => context7.stop());

  async function expectAnswers(installation) {
    const client = await connectClient('2.x', installation);
    try {
      const { tools } = await client.listTools();
      expect(tools.map(({ name }) => name).filter((name) => name.startsWith('context7'))).toEqual([
        'context7_resolve-library-id',
        'context7_query-docs',
      ]);
      const found = await client.callTool({
        name: 'context7_resolve-library-id',
        arguments: { libraryName: 'zod', query: 'objects' },
      });
      expect(found.content[0].text).toContain(`library ID: ${ZOD.id}`);
      const docs = await client.callTool({
        name: 'context7_query-docs',
        arguments: { libraryId: ZOD.id, query: 'objects' },
      });
      expect(docs.content[0].text).toBe(ZOD.docs);
    } finally {
      await client.close();
    }
  }

  it('is added by its URL alone', async () => {
    await expectAnswers(new CliHarness({}, { MCP_CONTEXT7_URL: await context7.serveOnHttp() }));
    expect(context7.headers.map(({ authorization }) => authorization).filter(Boolean)).toEqual([]);
  });

  it('gets its key as a bearer token', async () => {
    const env = { MCP_CONTEXT7_URL: await context7.serveOnHttp(), MCP_CONTEXT7_API_KEY: 'ctx7sk-test' };
    await expectAnswers(new CliHarness({}, env));
    expect(context7.headers.at(-1).authorization).toBe('Bearer ctx7sk-test');
  });

  it('runs on stdio from an MCP file', async () => {
    const installation = new CliHarness().configure({ gateway: { startupSeconds: 60 } });
    await expectAnswers(installation.behindGateway({ context7: context7.entry }));
  });

  it('is said to be not configured, and the gateway serves without it', async () => {
    const { program } = await new CliHarness().serve();
    await program.printed(/Context7 is not configured/);
    expect((await program.stop()).exitCode).toBe(0);
  });
});
