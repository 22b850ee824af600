import { RunningProcess } from './running-process';
import { createTempDirectory } from './temp-directory';
import { getTestExecutable } from './test-executable';

export interface NatsServer {
  readonly url: string;
  readonly pid: number | undefined;
  stop(): Promise<unknown>;
}

/** Starts a real nats-server on a free loopback port. */
export async function startNats(...extraArguments: string[]): Promise<NatsServer> {
  const server = new RunningProcess(
    getTestExecutable('nats-server'),
    ['-a', '127.0.0.1', '-p', '-1', '-js', '-sd', createTempDirectory(), ...extraArguments],
    { env: {} },
  );
  const address = await server.printed(/client connections on (\S+)[^]*Server is ready/);
  return { url: `nats://${address}`, pid: server.child.pid, stop: () => server.stop() };
}
