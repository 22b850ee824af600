import path from 'node:path';
import { CliHarness, connectClient, WORKSPACE } from '@groundwork/testing';
import { parseJsonContent } from './gateway-calls';

const everything = {
  command: process.execPath,
  args: [path.join(WORKSPACE, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js'), 'stdio'],
};

describe.each(['1.x', '2.x on 2026-07-28'])('server-everything, to a %s client', (kind) => {
  const groundwork = new CliHarness()
    .behindGateway({ everything })
    .configure({ gateway: { startupSeconds: 60 } });
  let client;
  beforeAll(async () => (client = await connectClient(kind, await groundwork.serve())));
  afterAll(() => Promise.all([client.close(), groundwork.stopAll()]));

  it('has its read-only tools exposed, and no others', async () => {
    const names = (await client.listTools()).tools.map(({ name }) => name);
    expect(names).toEqual(
      expect.arrayContaining(['everything_echo', 'everything_trigger-long-running-operation']),
    );
    const name = 'everything_toggle-simulated-logging';
    expect(names).not.toContain(name);
    expect(parseJsonContent(await client.callTool({ name })).error.code).toBe('FORBIDDEN');
  });

  it('answers with text, images and structure', async () => {
    const call = (name, args) => client.callTool({ name: `everything_${name}`, arguments: args });
    expect((await call('get-sum', { a: 2, b: 3 })).content[0].text).toContain('5');
    expect((await call('get-tiny-image', {})).content).toContainEqual(
      expect.objectContaining({ type: 'image', mimeType: 'image/png' }),
    );
    expect((await call('get-structured-content', { location: 'Chicago' })).structuredContent).toHaveProperty(
      'temperature',
    );
  });

  it('links to resources that can be read', async () => {
    const { content } = await client.callTool({
      name: 'everything_get-resource-links',
      arguments: { count: 1 },
    });
    const { uri } = content.find(({ type }) => type === 'resource_link');
    expect((await client.readResource({ uri })).contents[0].uri).toBe(uri);
  });

  it('has its prompts and instructions passed on', async () => {
    expect(
      (await client.getPrompt({ name: 'everything_args-prompt', arguments: { city: 'Oslo' } })).messages[0]
        .content.text,
    ).toContain('Oslo');
    expect(client.getInstructions()).toContain('Everything Server');
  });
});
