import { findFreePort } from './free-port';
import { RunningProcess } from './running-process';
import { createTempDirectory } from './temp-directory';
import { getTestExecutable } from './test-executable';
import { waitUntil } from './wait-until';

export interface NatsCluster {
  /** Every node, separated by commas. */
  readonly url: string;
  kill(name: string): Promise<unknown>;
  /** Starts a killed node again, on its old ports and with its old data. */
  revive(name: string): Promise<unknown>;
  stop(): Promise<unknown>;
}

/** Starts three real nats-servers with JetStream on loopback, and waits until they have a leader. */
export async function startNatsCluster(...options: string[]): Promise<NatsCluster> {
  const nodes = await Promise.all(
    ['n1', 'n2', 'n3'].map(async (name) => ({
      name,
      port: await findFreePort(),
      route: `nats://127.0.0.1:${await findFreePort()}`,
      directory: createTempDirectory(),
    })),
  );
  const routes = nodes.map(({ route }) => route).join();
  const running = new Map<string, RunningProcess>();
  const start = ({ name, port, route, directory }: (typeof nodes)[number]): Promise<string> => {
    const own = ['-n', name, '-a', '127.0.0.1', '-p', String(port), '-js', '-sd', directory];
    const cluster = ['--cluster_name', 'test', '--cluster', route, '--routes', routes, ...options];
    const server = new RunningProcess(getTestExecutable('nats-server'), [...own, ...cluster], { env: {} });
    running.set(name, server);
    return server.printed(/Server is ready/);
  };
  await Promise.all(nodes.map(start));
  await waitUntil(() => {
    if (![...running.values()].some(({ stderr }) => stderr.includes('metadata leader')))
      throw new Error('The cluster has no leader');
  });
  return {
    url: nodes.map(({ port }) => `nats://127.0.0.1:${port}`).join(),
    kill: async (name) => running.get(name)?.stop('SIGKILL'),
    revive: (name) => Promise.all(nodes.filter((node) => node.name === name).map(start)),
    stop: () => Promise.all([...running.values()].map((server) => server.stop('SIGKILL'))),
  };
}
