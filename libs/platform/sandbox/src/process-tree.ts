import { readdirSync, readFileSync } from 'node:fs';
import { runProcess } from '@groundwork/processes';

interface ProcessInfo {
  readonly pid: number;
  readonly parentPid: number;
  readonly bytes: number;
}

/**
 * Returns the process count and resident memory of the tree at `rootPid`. An address-space limit would crash
 * Node.
 */
export async function measureProcessTree(rootPid: number): Promise<{ processes: number; bytes: number }> {
  const allProcesses = process.platform === 'linux' ? readProcFilesystem() : await readPsOutput();
  const tree = allProcesses.filter(({ pid }) => pid === rootPid);
  // The iterator also visits the processes that the loop appends.
  for (const { pid } of tree) tree.push(...allProcesses.filter(({ parentPid: parent }) => parent === pid));
  return { processes: tree.length, bytes: tree.reduce((sum, { bytes }) => sum + bytes, 0) };
}

function readProcFilesystem(): ProcessInfo[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const status = readFileSync(`/proc/${pid}/status`, 'latin1');
        const readField = (name: string): number =>
          Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(status)?.[1] ?? 0);
        return {
          pid: Number(pid),
          parentPid: readField('PPid'),
          bytes: (readField('RssAnon') + readField('RssShmem')) * 1024,
        };
      } catch {
        // The process exited after /proc was listed.
        return [];
      }
    });
}

async function readPsOutput(): Promise<ProcessInfo[]> {
  const { stdout } = await runProcess({
    command: '/bin/ps',
    args: ['-axo', 'pid=,ppid=,rss='],
    cwd: '/',
    env: {},
  });
  return [...stdout.toString().matchAll(/(\d+) +(\d+) +(\d+)/g)].map(([, pid, parent, kilobytes]) => ({
    pid: Number(pid),
    parentPid: Number(parent),
    bytes: Number(kilobytes) * 1024,
  }));
}
