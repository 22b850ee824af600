import { spawnSync } from 'node:child_process';
import { readResidentMegabytes } from '../process-usage';
import { getMedian, roundFigure } from '../timing';
import {
  type Contender,
  groundwork,
  hasOnlyLoopback,
  installPeers,
  mcpProxy,
  signedIn,
  supergateway,
} from './contenders';
import { type Figures, Load, type Request } from './load';

interface Scenario {
  readonly title: string;
  readonly calls: number;
  readonly connections: number;
  readonly clients?: number;
  readonly tools?: number;
  readonly contenders?: readonly Contender[];
  readonly request: (id: number) => Request;
}

const ROUNDS = 3;

const echo = (id: number, bytes = 0): Request => ({
  method: 'tools/call',
  params: { name: 'echo', arguments: { text: `<${id}>`, bytes } },
  expected: `<${id}>`,
});
const list = (): Request => ({ method: 'tools/list', params: {}, expected: '"echo_499"' });

const SCENARIOS = {
  calls: { title: 'Small calls', calls: 12_000, connections: 32, request: echo },
  large: { title: '1 MB results', calls: 200, connections: 4, request: (id) => echo(id, 1_000_000) },
  tools: { title: 'Listing 500 tools', calls: 200, connections: 4, tools: 500, request: list },
  // supergateway starts one server process for each client.
  clients: {
    title: '200 clients',
    calls: 12_000,
    connections: 200,
    clients: 200,
    request: echo,
    contenders: [groundwork, mcpProxy],
  },
  'sign-in': {
    title: 'Small calls',
    calls: 40_000,
    connections: 32,
    request: echo,
    contenders: [groundwork, signedIn],
  },
} satisfies Record<string, Scenario>;

export const GATEWAY_MEASURES = [
  ...(Object.keys(SCENARIOS) as (keyof typeof SCENARIOS)[]),
  'memory',
] as const;

/** Prints what a call costs in Groundwork and in its peers. Linux only. */
export async function benchGateway(measures: readonly (typeof GATEWAY_MEASURES)[number][]): Promise<void> {
  installPeers();
  if (!hasOnlyLoopback()) return runAgainWithOnlyLoopback();
  for (const measure of measures) await (measure === 'memory' ? watchMemory() : compare(SCENARIOS[measure]));
}

function runAgainWithOnlyLoopback(): void {
  const self = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const inside = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...self];
  process.exitCode =
    spawnSync('unshare', ['--net', '--map-root-user', ...inside], { stdio: 'inherit' }).status ?? 1;
}

async function compare(scenario: Scenario): Promise<void> {
  const { title, calls, connections, clients, tools = 1, request } = scenario;
  const { contenders = [groundwork, mcpProxy, supergateway] } = scenario;
  const running = await Promise.all(
    contenders.map(async (contender) => ({ ...contender, at: await contender.start(tools) })),
  );
  const rows = running.flatMap(({ name, eras, at }) =>
    eras.map((era) => ({
      label: `${name}, ${era}`,
      at,
      load: new Load(at, era, connections),
      rounds: new Array<Figures>(),
    })),
  );
  try {
    for (const { load } of rows) await (await load.open(clients)).run(calls, request);
    for (let round = 0; round < ROUNDS; round++)
      for (const { load, rounds } of rows) rounds.push(await load.run(calls, request));

    console.log(`${title}, on Node ${process.versions.node}: medians of ${ROUNDS} rounds of ${calls}`);
    console.table(
      Object.fromEntries(rows.map(({ label, rounds, at }) => [label, summariseRounds(rounds, at.pid)])),
    );
  } finally {
    await Promise.all(rows.map(({ load }) => load.close()));
    await Promise.all(running.map(({ at }) => at.stop()));
  }
}

function summariseRounds(rounds: readonly Figures[], pid: number | undefined): object {
  const usual = (figure: keyof Figures): number =>
    roundFigure(getMedian(rounds.map((round) => round[figure])));
  return {
    'CPU µs a call': usual('cpuPerCall'),
    'calls a second': usual('callsPerSecond'),
    'p50 ms': usual('p50'),
    'p99 ms': usual('p99'),
    'resident MB': readResidentMegabytes(pid),
  };
}

async function watchMemory(): Promise<void> {
  const gateway = await groundwork.start(1);
  const loads = await Promise.all(groundwork.eras.map((era) => new Load(gateway, era, 16).open()));
  const megabytes: number[] = [];
  try {
    while (megabytes.length < 10) {
      await Promise.all(loads.map((load) => load.run(25_000, echo)));
      megabytes.push(readResidentMegabytes(gateway.pid));
    }
    console.log(`Resident MB after each 50,000 calls: ${megabytes.join(', ')}`);
  } finally {
    await Promise.all(loads.map((load) => load.close()));
    await gateway.stop();
  }
}
