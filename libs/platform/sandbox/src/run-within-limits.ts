import { setTimeout as sleep } from 'node:timers/promises';
import type { Settings } from '@groundwork/config';
import { type ProcessOptions, type ProcessResult, runProcess } from '@groundwork/processes';
import { measureDiskUsage } from './disk-usage';
import { measureProcessTree } from './process-tree';

const PROCESS_POLL_INTERVAL_MS = 100;
const DISK_POLL_INTERVAL_MS = 500;

export type Limits = Omit<Settings['sandbox'], 'enabled'>;

export interface SandboxResult extends ProcessResult {
  /** If a limit stopped the process, a sentence that names the limit and its setting. */
  readonly exceeded?: string;
}

export async function runWithinLimits(
  options: ProcessOptions,
  limits: Limits,
  writablePaths: readonly string[],
): Promise<SandboxResult> {
  const controller = new AbortController();
  const timers: NodeJS.Timeout[] = [];
  let exceeded: string | undefined;
  let outputByteCount = 0;
  const abortAtLimit = (limit: keyof Limits, unit: string): void => {
    exceeded ??= `The process was stopped at the limit of ${limits[limit].toLocaleString('en')} ${unit} (sandbox.${limit}).`;
    controller.abort();
  };
  const checkUsage = ({ bytes, processes }: { bytes: number; processes: number }): void => {
    if (bytes > limits.memoryBytes) abortAtLimit('memoryBytes', 'bytes of memory');
    if (processes > limits.processes) abortAtLimit('processes', 'processes');
  };
  const watchDisk = async (): Promise<void> => {
    do await sleep(DISK_POLL_INTERVAL_MS, undefined, { signal: controller.signal });
    while ((await measureDiskUsage(writablePaths, controller.signal)) <= limits.diskBytes);
    abortAtLimit('diskBytes', 'bytes on disk');
  };
  // The promise rejects if the process exits before the disk limit is reached.
  watchDisk().catch(() => undefined);
  try {
    const result = await runProcess({
      ...options,
      signal: AbortSignal.any([controller.signal, ...(options.signal ? [options.signal] : [])]),
      onStart(pid) {
        // A failed measurement, for example when `ps` cannot be spawned, is retried at the next interval.
        timers.push(
          setInterval(
            () => void measureProcessTree(pid).then(checkUsage, () => undefined),
            PROCESS_POLL_INTERVAL_MS,
          ),
        );
        if (limits.timeoutSeconds !== Infinity)
          timers.push(setTimeout(() => abortAtLimit('timeoutSeconds', 's'), limits.timeoutSeconds * 1000));
      },
      onOutput(chunk, stream) {
        if ((outputByteCount += chunk.length) > limits.outputBytes)
          abortAtLimit('outputBytes', 'bytes of output');
        options.onOutput?.(chunk, stream);
      },
    });
    options.signal?.throwIfAborted();
    return exceeded === undefined ? result : { ...result, exitCode: undefined, exceeded };
  } finally {
    controller.abort();
    for (const timer of timers) clearTimeout(timer);
  }
}
