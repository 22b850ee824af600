import { request as forward } from 'node:http';
import {
  CLIENT_KINDS,
  CliHarness,
  connectClient,
  serveOnLoopback,
  startNats,
  StdioUpstream,
  waitUntil,
} from '@groundwork/testing';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { createSessionHeader, openStream, parseJsonContent, post } from './gateway-calls';

const upstream = new StdioUpstream({ resources: ['note://a'] });
let nats, groundwork, replicas, balancer, balanced;

beforeAll(async () => {
  nats = await startNats();
  groundwork = new CliHarness({}, { NATS_URL: nats.url, GROUNDWORK_TOKEN: 'shared' }).behindGateway({
    s: upstream.entry,
  });
  replicas = await Promise.all([groundwork.serve(), groundwork.serve()]);
  // Each message goes to the replica that did not get the one before it.
  let turn = 0;
  balancer = await serveOnLoopback((request, response) => {
    const { method, headers } = request;
    const onward = forward(replicas[method === 'POST' ? turn++ % 2 : 0].url, { method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    request.pipe(onward).on('error', () => response.destroy());
    response.on('close', () => onward.destroy());
  });
  balanced = { url: `${balancer.url}/mcp`, token: 'shared' };
});
afterAll(async () => {
  balancer.stop();
  await groundwork.stopAll();
  await nats.stop();
});

it.each(CLIENT_KINDS)("bring a %s client's answer to the replica that asked", async (kind) => {
  const client = await connectClient(kind, balanced, { elicitation: {} });
  const answer = { action: 'accept', content: { name: kind } };
  client.setRequestHandler(kind === '1.x' ? ElicitRequestSchema : 'elicitation/create', () => answer);
  for (let round = 0; round < 2; round++)
    expect(parseJsonContent(await client.callTool({ name: 's_ask' }))).toEqual(answer);
  await client.close();
});

it('bring a cancellation to the replica that has the call', async () => {
  const headers = await createSessionHeader(replicas[1]);
  const params = { name: 's_wait', arguments: { ms: 60_000 }, _meta: { progressToken: 1 } };
  const running = await post(replicas[0], { id: 7, method: 'tools/call', params }, { headers });
  await post(replicas[1], { method: 'notifications/cancelled', params: { requestId: 7 } }, { headers });
  expect(await running.text()).not.toContain('result');
  await waitUntil(() => expect(upstream.received.at(-1).method).toBe('notifications/cancelled'));
});

it("bring a subscription to the replica that has the client's stream", async () => {
  const headers = await createSessionHeader(replicas[0]);
  const stream = await openStream(replicas[0], headers);
  await (
    await post(
      replicas[1],
      { id: 1, method: 'resources/subscribe', params: { uri: 'note://a' } },
      { headers },
    )
  ).text();
  await waitUntil(() =>
    expect(upstream.received.filter(({ method }) => method === 'resources/subscribe')).toHaveLength(2),
  );
  await post(replicas[0], { id: 2, method: 'tools/call', params: { name: 's_touch' } });
  await fetch(replicas[1].url, { method: 'DELETE', headers: { ...headers, authorization: 'Bearer shared' } });
  expect(await stream.text()).toContain('notifications/resources/updated');
});

it('are shown by get_health', async () => {
  const { stdout } = await groundwork.run(['health', '--json']);
  expect(JSON.parse(stdout).data.checks).toContainEqual(
    expect.objectContaining({
      component: 'gateway',
      name: 'replicas',
      detail: expect.stringMatching(/^2 running/),
    }),
  );
});
