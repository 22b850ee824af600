import { CallPipeline, createRequestContext, LOCAL_USER } from '@groundwork/calls';
import { createLogger } from '@groundwork/telemetry';
import { cleanUpAfterEach, isRunning, StdioUpstream } from '@groundwork/testing';
import { ConnectionPool, UpstreamClient } from '@groundwork/upstreams/core';
import { mcpProvider } from './mcp-provider';

const log = createLogger('silent');
const request = { origin: createRequestContext(LOCAL_USER, 'cli') };
const cleanUp = cleanUpAfterEach();

function createFixture() {
  const upstream = new StdioUpstream();
  const server = { name: 's', transport: { type: 'stdio', env: {}, ...upstream.entry }, secrets: ['s3cret'] };
  const pool = new ConnectionPool([mcpProvider], { limits: { resultBytes: 250_000 } }, log);
  cleanUp(() => pool.close());
  const events = [];
  const pipeline = new CallPipeline(log, {
    beforeWrite: async ({ name }) => void events.push([name, 'invoked']),
  });
  pipeline.onRecord(({ name, outcome }) => events.push([name, outcome]));
  const client = new UpstreamClient(pipeline, pool, undefined);
  const openHandle = (definition = server) =>
    client.openPrivateServer(definition, { prefix: 'p', allow: ['write'] });
  return { upstream, server, pool, events, openHandle };
}

it('shares one process between handles, and stops it when the last one closes', async () => {
  const { upstream, openHandle } = createFixture();
  const [first, second] = [openHandle(), openHandle()];
  await Promise.all([first, second].map((handle) => handle.callTool({ name: 'echo' }, request)));
  await first.close();
  await first.close();
  await second.callTool({ name: 'echo' }, request);
  expect(upstream.pids).toHaveLength(1);
  await second.close();
  expect(isRunning(upstream.pids[0])).toBe(false);
});

it('does not share a connection between credentials', () => {
  const { server, pool } = createFixture();
  const { supervisor } = pool.acquireLease(server, 'definition');
  expect(pool.acquireLease({ ...server }, 'definition').supervisor).toBe(supervisor);
  expect(pool.acquireLease(server, 'shared-login').supervisor).not.toBe(supervisor);
});

it("audits a private server's writes, policy rejections and connection failures", async () => {
  const { server, events, openHandle } = createFixture();
  await openHandle().callTool({ name: 'write' }, request);
  await expect(openHandle().callTool({ name: 'unannotated' }, request)).rejects.toThrow('not read-only');
  const missing = openHandle({ ...server, transport: { ...server.transport, command: '/nonexistent' } });
  await expect(missing.callTool({ name: 'echo' }, request)).rejects.toMatchObject({
    details: { cause: 'not_started' },
  });
  expect(events).toEqual([
    ['p_write', 'invoked'],
    ['p_write', 'success'],
    ['p_unannotated', 'FORBIDDEN'],
    ['p_echo', 'UPSTREAM_FAILED'],
  ]);
});

it("masks the server's secrets in an error result", async () => {
  const result = { isError: true, content: [{ type: 'text', text: 'Bad key s3cret.' }] };
  const call = { name: 'reply_with', arguments: { result } };
  expect((await createFixture().openHandle().callTool(call, request)).content[0].text).toBe('Bad key ***.');
});
