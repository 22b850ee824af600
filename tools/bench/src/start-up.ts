import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { BIN, CliHarness, RunningProcess } from '@groundwork/testing';
import { getMedian, measureMilliseconds, roundFigure } from './timing';

const ROUNDS = 31;
const HELLO = fileURLToPath(new URL('fixtures/hello-server.js', import.meta.url));
const INITIALIZE = {
  id: 1,
  method: 'initialize',
  params: {
    protocolVersion: '2025-11-25',
    capabilities: {},
    clientInfo: { name: 'bench', version: '1.0.0' },
  },
};

/** Prints how long `--help` and the first `tools/list` take, beside a minimal baseline. */
export async function benchStartUp(): Promise<void> {
  const { project: cwd, env } = new CliHarness({ 'processes/a.md': '# A' });

  const toExit = (...args: string[]): Promise<number> =>
    measureMilliseconds(() => {
      if (spawnSync(process.execPath, args, { cwd, env }).status !== 0)
        throw new Error(`${args.join(' ')} failed.`);
    });

  const toToolList = async (...args: string[]): Promise<number> => {
    const started = performance.now();
    const server = new RunningProcess(process.execPath, args, { cwd, env });
    const lines = createInterface({ input: server.child.stdout });
    for (const messages of [
      [INITIALIZE],
      [{ method: 'notifications/initialized' }, { id: 2, method: 'tools/list' }],
    ]) {
      for (const message of messages)
        server.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
      await once(lines, 'line');
    }
    const elapsed = performance.now() - started;
    if (!(await server.stop()).stdout.includes('"inputSchema"'))
      throw new Error(`${args.join(' ')} listed no tools.`);
    return elapsed;
  };

  const rows = Object.entries({
    'node -e 0': () => toExit('-e', '0'),
    'groundwork --help': () => toExit(BIN, '--help'),
    'hello-world server, to tools/list': () => toToolList(HELLO),
    'groundwork serve --stdio, to tools/list': () => toToolList(BIN, 'serve', '--stdio'),
    'groundwork process search': () => toExit(BIN, 'process', 'search', 'a'),
  }).map(([label, measure]) => ({ label, measure, times: new Array<number>() }));
  for (let round = 0; round < ROUNDS; round++)
    for (const { measure, times } of rows) times.push(await measure());

  console.log(`Start-up on Node ${process.versions.node}: medians of ${ROUNDS} interleaved runs`);
  console.table(
    Object.fromEntries(rows.map(({ label, times }) => [label, { ms: roundFigure(getMedian(times)) }])),
  );
}
