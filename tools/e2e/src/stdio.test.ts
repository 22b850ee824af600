import { CliHarness } from '@groundwork/testing';
import { HANDBOOK } from './handbook';

const line = (id, method, params) => `${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`;
const initialize = line(0, 'initialize', {
  protocolVersion: '2025-06-18',
  capabilities: {},
  clientInfo: { name: 't', version: '1' },
});
const search = (id) => line(id, 'tools/call', { name: 'search_processes', arguments: { query: 'review' } });

describe('the gateway on stdio', () => {
  it('writes only protocol messages to stdout, even at the most talkative log level, and ends with its input', async () => {
    const server = new CliHarness(HANDBOOK).start(['serve', '--stdio'], { LOG_LEVEL: 'trace' });
    server.child.stdin.write(`${initialize}not JSON\n${search(1)}`);
    await server.printed(/"id":1\b/);
    server.child.stdin.end();
    const { stdout, stderr, exitCode } = await server.finished;
    expect(
      stdout
        .trim()
        .split('\n')
        .map((text) => JSON.parse(text)),
    ).toMatchObject([
      { jsonrpc: '2.0', id: 0 },
      { jsonrpc: '2.0', id: 1 },
    ]);
    expect(stderr).toContain('Call finished');
    expect(exitCode).toBe(0);
  });

  it('rejects a message far past the limit, and goes on', async () => {
    const server = new CliHarness(HANDBOOK)
      .configure({ limits: { requestBytes: 1000 } })
      .start(['serve', '--stdio']);
    const params = { id: 9, padding: 'x'.repeat(1_000_000) };
    const idLast = `${JSON.stringify({ method: 'ping', params, jsonrpc: '2.0', id: 'last' })}\n`;
    server.child.stdin.write(
      `${initialize}${line(1, 'ping', params)}${idLast}${params.padding}\n${search(2)}`,
    );
    await server.printed(/"id":2\b/);
    const { stdout } = await server.stop();
    for (const id of ['1', '"last"', 'null'])
      expect(stdout).toMatch(new RegExp(`"id":${id},.*TOO_LARGE.*limits\\.requestBytes`));
  });
});
