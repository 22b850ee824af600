import { existsSync, statSync } from 'node:fs';
import {
  CliHarness,
  connectClient,
  isRunning,
  runInTerminal,
  StdioUpstream,
  waitUntil,
  writeFiles,
} from '@groundwork/testing';

const file = (servers) => ({ '.vscode/mcp.json': JSON.stringify({ servers }) });
const statuses = async (groundwork, ...args) =>
  JSON.parse((await groundwork.run(['trust', ...args, '--json'])).stdout).data.servers.map(
    ({ name, status }) => `${name}: ${status}`,
  );

describe('groundwork trust', () => {
  it('lets a running gateway start just what a user accepts, until it changes or is revoked', async () => {
    const [enrichArguments, unwanted] = [new StdioUpstream(), new StdioUpstream()];
    const servers = { wanted: enrichArguments.entry, unwanted: unwanted.entry };
    const groundwork = new CliHarness(file(servers));
    const client = await connectClient('2.x', groundwork);
    const expectServed = (served) =>
      waitUntil(async () => {
        const { tools } = await client.listTools();
        expect(tools.some(({ name }) => name === 'wanted_echo')).toBe(served);
        expect(enrichArguments.pids.some(isRunning)).toBe(served);
      });
    try {
      const { structuredContent } = await client.callTool({ name: 'get_health', arguments: {} });
      expect(structuredContent.data.checks).toContainEqual(
        expect.objectContaining({ name: 'wanted', suggestion: expect.stringContaining('groundwork trust') }),
      );
      expect(enrichArguments.pids).toEqual([]);

      // Enter takes the default, which is no.
      await runInTerminal(
        groundwork,
        ['trust'],
        [
          [/Trust the server "wanted"/, 'y'],
          [/Trust the server "unwanted"/, '\r'],
        ],
      );
      await expectServed(true);
      expect(statSync(`${groundwork.stateDirectory}/trusted-servers.json`).mode & 0o777).toBe(0o600);

      writeFiles(
        groundwork.project,
        file({ ...servers, wanted: { ...enrichArguments.entry, env: { A: '1' } } }),
      );
      await expectServed(false);
      expect(await statuses(groundwork, '--list')).toEqual(['wanted: changed', 'unwanted: not trusted']);
      await runInTerminal(
        groundwork,
        ['trust', 'wanted'],
        [[/changed since[^]*Trust the server "wanted"/, 'y']],
      );
      await expectServed(true);

      expect(await statuses(groundwork, '--revoke', 'wanted')).toEqual(['wanted: not trusted']);
      await expectServed(false);
      expect(unwanted.pids).toEqual([]);
    } finally {
      await client.close();
    }
  });

  it('shows what will run and be read, hides nothing in an escape sequence, and prints no credential', async () => {
    const entry = {
      command: 'sh',
      args: ['-c', 'true \x1b]0; hidden\x07', '\u202egnp.sj'],
      env: { A: '${env:MY_KEY}', B: '${input:pin}', API_KEY: 'literal-secret' },
      envFile: '.env',
    };
    const groundwork = new CliHarness(
      { ...file({ 'a\x1b]0;title\x07\nb': entry }), '.env': 'NODE_OPTIONS=-r ./hook.js\nTOKEN=file-secret' },
      { MY_KEY: 'env-secret' },
    );
    const { stdout, exitCode } = await runInTerminal(
      groundwork,
      ['trust'],
      [[/Trust the server "a b"/, '\x03']],
    );
    for (const shown of [
      'hidden',
      '\\u{202e}',
      '$MY_KEY',
      '$GROUNDWORK_INPUT_PIN',
      `${groundwork.project}/.env`,
      'NODE_OPTIONS=-r ./hook.js',
    ])
      expect(stdout).toContain(shown);
    for (const absent of ['\x1b]', '\u202e', '-secret']) expect(stdout).not.toContain(absent);
    expect(exitCode).toBe(130);
  });

  it('takes no answer from a pipe, and names a server that it does not know', async () => {
    const groundwork = new CliHarness(file({ a: { command: 'a' } }));
    expect(await groundwork.run(['trust'], { input: 'y\n' })).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('CONSENT_REQUIRED'),
    });
    expect(existsSync(`${groundwork.stateDirectory}/trusted-servers.json`)).toBe(false);
    expect(await groundwork.run(['trust', '--revoke', 'b'])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('no server "b"'),
    });
  });
});
