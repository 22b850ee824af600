import { readdirSync, readFileSync } from 'node:fs';

/** User and system time of all the process's threads, and none of its children. Linux only. */
export function readCpuMicroseconds(pid: number | undefined): number {
  // schedstat counts nanoseconds, where stat counts ticks of 10 ms.
  const tasks = `/proc/${String(pid)}/task`;
  return readdirSync(tasks).reduce(
    (sum, task) => sum + parseInt(readFileSync(`${tasks}/${task}/schedstat`, 'utf8')) / 1000,
    0,
  );
}

export function readResidentMegabytes(pid: number | undefined): number {
  return megabytes(pid, /VmRSS:\s+(\d+)/);
}

export function readPeakMegabytes(pid: number | undefined): number {
  return megabytes(pid, /VmHWM:\s+(\d+)/);
}

function megabytes(pid: number | undefined, kilobytes: RegExp): number {
  const status = readFileSync(`/proc/${String(pid)}/status`, 'utf8');
  return Math.round(Number(kilobytes.exec(status)?.[1]) / 1024);
}
