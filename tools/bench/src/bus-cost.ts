import { CliHarness, startNats } from '@groundwork/testing';
import { Load, type Request } from './gateway/load';
import { readCpuMicroseconds, readResidentMegabytes } from './process-usage';
import { measureMilliseconds, roundFigure } from './timing';

const CALLS = 10_000;
const HANDBOOK = { 'processes/rollback.md': `# Rolling back\n\n${'Pause all deploys. '.repeat(100)}` };

const getProcess = (): Request => ({
  method: 'tools/call',
  params: { name: 'get_process', arguments: { name: 'rollback' } },
  expected: 'Pause all deploys',
});

/** Prints what NATS adds to a call, and what each process spends on one. Linux only. */
export async function benchBus(): Promise<void> {
  const rows: Record<string, object> = {};
  for (const replicas of [0, 1, 2])
    rows[replicas === 0 ? 'One process' : `NATS, ${replicas} of the service`] = await measure(replicas);
  console.log(`get_process over HTTP, 2 KB: ${CALLS} calls in turn, then as many on 32 connections`);
  console.table(rows);
}

async function measure(replicas: number): Promise<object> {
  const nats = replicas === 0 ? undefined : await startNats();
  const groundwork = new CliHarness(HANDBOOK, nats && { NATS_URL: nats.url });
  try {
    const services = await Promise.all(
      Array.from({ length: replicas }, () => groundwork.startService('process-docs')),
    );
    const { url, token, program } = await groundwork.serve();
    const createLoad = (connections: number): Promise<Load> =>
      new Load({ url, token, pid: program.child.pid }, '2025-11-25', connections).open();
    const [one, many] = [await createLoad(1), await createLoad(32)];
    const readCpuTimes = (pids: (number | undefined)[]): number =>
      pids.reduce<number>((sum, pid) => sum + readCpuMicroseconds(pid), 0);
    const others = [services.map(({ child }) => child.pid), nats ? [nats.pid] : []];

    await many.run(CALLS, getProcess);
    const { p50, p99 } = await one.run(CALLS, getProcess);
    const before = others.map(readCpuTimes);
    const { callsPerSecond, cpuPerCall } = await many.run(CALLS, getProcess);
    const [service, broker] = others.map((pids, index) =>
      roundFigure((readCpuTimes(pids) - (before[index] ?? 0)) / CALLS),
    );
    const megabytes = [program, ...services].map(({ child }) => readResidentMegabytes(child.pid)).join(' + ');

    // A replica that is frozen looks to its callers like one that died with their calls in hand.
    const frozen = services[1]?.child;
    frozen?.kill('SIGSTOP');
    const retried = frozen && many.run(32, getProcess);
    setTimeout(() => frozen?.kill('SIGKILL'), 100);
    const lostMs = retried && (await measureMilliseconds(() => retried));
    await Promise.all([one.close(), many.close()]);
    return {
      'p50 ms': roundFigure(p50),
      'p99 ms': roundFigure(p99),
      'calls a second': roundFigure(callsPerSecond),
      'gateway CPU µs': roundFigure(cpuPerCall),
      'service CPU µs': service,
      'NATS CPU µs': broker,
      'resident MB': megabytes,
      ...(lostMs && { 'ms to retry a lost read': roundFigure(lostMs) }),
    };
  } finally {
    await groundwork.stopAll();
    await nats?.stop();
  }
}
