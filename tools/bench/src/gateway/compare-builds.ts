import path from 'node:path';
import { CliHarness, RunningProcess, startRawUpstream, WORKSPACE } from '@groundwork/testing';
import { getMedian, roundFigure } from '../timing';
import { ECHO } from './contenders';
import { Load, type Request } from './load';

interface Scenario {
  readonly title: string;
  readonly callCount: number;
  readonly connectionCount: number;
  readonly createRequest: (id: number) => Request;
}

const TOKEN = 'benchmark-token-benchmark-token-benchmark';
const WARM_UP_ROUNDS = 3;
const ROUNDS = 11;

const callEcho =
  (input: object) =>
  (id: number): Request => ({
    method: 'tools/call',
    params: { name: 'stdio_echo', arguments: { text: `<${id}>`, ...input } },
    expected: `<${id}>`,
  });
const callOverHttp = (): Request => ({
  method: 'tools/call',
  params: { name: 'http_count' },
  expected: '"text":"0"',
});

const SMALL = { callCount: 4000, connectionCount: 32 };
const LARGE = { callCount: 40, connectionCount: 4 };
const SCENARIOS = {
  calls: { title: 'Small calls', ...SMALL, createRequest: callEcho({}) },
  http: { title: 'Small calls to an HTTP server', ...SMALL, callCount: 600, createRequest: callOverHttp },
  text: { title: '1 MB of text', ...LARGE, createRequest: callEcho({ bytes: 1_000_000 }) },
  rows: { title: '1 MB of rows', ...LARGE, createRequest: callEcho({ rowNumber: '12.5' }) },
  exact: {
    title: '1 MB of rows with exact numbers',
    ...LARGE,
    createRequest: callEcho({ rowNumber: '12.0' }),
  },
} satisfies Record<string, Scenario>;

export const BUILD_MEASURES = Object.keys(SCENARIOS) as (keyof typeof SCENARIOS)[];

/**
 * Prints the gateway's CPU time for each call, in this build and in the one at `checkout`. Both run each round at the
 * same time, so that other load on the machine affects them alike. Linux only.
 */
export async function compareBuilds(checkout: string, measures: typeof BUILD_MEASURES): Promise<void> {
  const upstream = await startRawUpstream('events_legacy');
  const rows: Record<string, object> = {};
  for (const measure of measures) {
    const { title, callCount, connectionCount, createRequest } = SCENARIOS[measure];
    await using cleanup = new AsyncDisposableStack();
    const loads = await Promise.all(
      [checkout, WORKSPACE].map(async (directory) => {
        const program = cleanup.adopt(startGateway(directory, upstream.entry), async (gateway) => {
          await gateway.stop();
        });
        const url = await program.printed(/serving MCP at (\S+)\n/);
        const load = new Load({ url, token: TOKEN, pid: program.child.pid }, '2025-11-25', connectionCount);
        cleanup.defer(() => load.close());
        return load.open();
      }),
    );
    const samples: { other: number; own: number }[] = [];
    for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
      const [other, own] = await Promise.all(loads.map((load) => load.run(callCount, createRequest)));
      if (round >= 0 && other && own) samples.push({ other: other.cpuPerCall, own: own.cpuPerCall });
    }
    rows[title] = {
      'other, CPU µs': roundFigure(getMedian(samples.map(({ other }) => other))),
      'this, CPU µs': roundFigure(getMedian(samples.map(({ own }) => own))),
      'change, %': roundFigure(getMedian(samples.map(({ other, own }) => 100 * (own / other - 1)))),
    };
  }
  upstream.stop?.();
  console.table(rows);
}

function startGateway(directory: string, http: object): RunningProcess {
  const { env, project } = new CliHarness({}, { GROUNDWORK_TOKEN: TOKEN }).behindGateway({
    stdio: { command: process.execPath, args: [ECHO] },
    http,
  });
  const args = [path.join(directory, 'bin/groundwork.js'), 'serve', '--port', '0'];
  return new RunningProcess(process.execPath, args, { cwd: project, env });
}
