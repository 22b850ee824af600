import { GuardedPipeline } from '@groundwork/access';
import { Broker } from '@groundwork/bus';
import { CallPipeline, createRequestContext } from '@groundwork/calls';
import { loadSettings } from '@groundwork/config';
import { createLogger } from '@groundwork/telemetry';
import {
  cleanUpAfterEach,
  CliHarness,
  Latch,
  startNats,
  StdioUpstream,
  waitUntil,
} from '@groundwork/testing';
import { configuredServers } from '@groundwork/upstreams/config';
import { UpstreamOwner } from '@groundwork/upstreams/core';
import { mcpProvider } from '@groundwork/upstreams/mcp';
import { createUpstreamClient } from './create-upstream-client';

const SECRET = 'upstream-credential-1234';
const CONFIG = {
  upstreams: { docs: { allow: ['write'] } },
  access: { rules: [{ roles: 'dev', tools: ['docs_echo', 'docs_write'] }] },
};
const log = createLogger('silent');
const cleanUp = cleanUpAfterEach();

function createRequest(...roles) {
  const signedIn = { roles, groups: [], scopes: [], groupsLeftOut: false };
  return { origin: createRequestContext({ id: 'user', local: false, signedIn }, 'mcp') };
}

async function startGatewayAndService() {
  const docs = new StdioUpstream();
  const harness = new CliHarness()
    .behindGateway({ docs: { ...docs.entry, env: { API_KEY: SECRET } } })
    .configure(CONFIG);
  const settings = await loadSettings({}, harness.env, harness.project);
  const guarded = new GuardedPipeline('gateway', settings, log);
  const { pipeline } = guarded;
  const records = [];
  pipeline.onRecord(({ name, outcome }) => records.push([name, outcome]));
  const owner = new UpstreamOwner(
    { providers: [mcpProvider], source: configuredServers, pipeline, reservedNames: [] },
    settings,
    log,
  );
  const nats = await startNats();
  const [gateway, service] = await Promise.all(
    ['gateway', 'service'].map((name) => Broker.connect(nats.url, name, log)),
  );
  cleanUp(async () => {
    await Promise.all([gateway.bus.close(), service.bus.close(), owner.close(), guarded.close()]);
    await nats.stop();
  });
  await owner.serveOnNats(gateway);
  await gateway.nats.flush();
  const client = createUpstreamClient(new CallPipeline(log), service.bus, settings, log);
  return { docs, harness, records, client };
}

describe("a service's upstream client on NATS", () => {
  it('lists and calls only the read-only tools that are granted to the caller and not denied', async () => {
    const { harness, records, client } = await startGatewayAndService();
    expect(await client.listReadOnlyTools(['docs_*'], createRequest())).toEqual([]);
    const tools = await client.listReadOnlyTools(['docs_*'], createRequest('dev'));
    expect(tools.map(({ exposedName }) => exposedName)).toEqual(['docs_echo']);

    const [echo] = tools;
    expect((await echo.call({ a: 1 }, createRequest('dev'))).content[0].text).toBe('{"a":1}');
    await expect(echo.call({}, createRequest())).rejects.toThrow('No access rule');
    harness.configure({ ...CONFIG, upstreams: { docs: { deny: ['echo'] } } });
    await expect(echo.call({}, createRequest('dev'))).rejects.toThrow('denied');
    expect(records).toEqual([
      ['docs_echo', 'success'],
      ['docs_echo', 'FORBIDDEN'],
      ['docs_echo', 'FORBIDDEN'],
    ]);
  });

  it("needs no access rule for the service's own call, and receives no credential", async () => {
    const { client } = await startGatewayAndService();
    const request = createRequest();
    expect(await client.findSharedServer({ name: 'missing' }, request)).toBeUndefined();
    const server = await client.findSharedServer({ name: 'docs' }, request);
    const result = { isError: true, content: [{ type: 'text', text: SECRET }] };
    const response = await server.callTool({ name: 'reply_with', arguments: { result } }, request);
    expect(response.content).toEqual([{ type: 'text', text: '***' }]);
    expect(JSON.stringify(server)).not.toContain(SECRET);
  });

  it('forwards a cancellation to the upstream server', async () => {
    const { docs, client } = await startGatewayAndService();
    const controller = new AbortController();
    const request = { ...createRequest(), signal: controller.signal };
    const server = await client.findSharedServer({ name: 'docs' }, request);
    const call = server.callTool({ name: 'wait', arguments: { gate: new Latch().file } }, request);
    await waitUntil(() => expect(docs.getCalls('wait')).toHaveLength(1));
    controller.abort();
    await expect(call).rejects.toMatchObject({ code: 'CANCELLED' });
    await waitUntil(() =>
      expect(docs.received.map(({ method }) => method)).toContain('notifications/cancelled'),
    );
  });
});
