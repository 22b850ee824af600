import { statfs } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import type { Capability, Probe, ResourceRow } from '../capability';

interface HostProbe extends Probe {
  measure(directory: string): ResourceRow | Promise<ResourceRow>;
}

const formatGibibytes = (bytes: number): string => `${(bytes / 2 ** 30).toFixed(1)} GiB`;

export const host: Capability<HostProbe> = {
  name: 'host',
  names: [],
  nouns: ['os', 'operating', 'uptime', 'ram', 'cpus', 'cores', 'hostname'],
  hints: ['host', 'machine', 'laptop', 'kernel', 'memory', 'disk', 'cpu'],
  probes: [
    {
      name: 'system',
      words: ['os', 'operating', 'system', 'kernel', 'uptime', 'hostname', 'version'],
      overview: true,
      measure: () => ({
        hostname: os.hostname(),
        os: os.type(),
        kernel: os.release(),
        architecture: os.machine(),
        uptime: `${(os.uptime() / 3600).toFixed(1)} h`,
      }),
    },
    {
      name: 'resources',
      words: ['memory', 'ram', 'cpu', 'cpus', 'cores', 'load', 'disk', 'space'],
      overview: true,
      async measure(directory) {
        const { bavail, blocks, bsize } = await statfs(directory);
        return {
          cpus: String(os.availableParallelism()),
          load: os
            .loadavg()
            .map((load) => load.toFixed(2))
            .join(' '),
          memory: `${formatGibibytes(os.freemem())} free of ${formatGibibytes(os.totalmem())}`,
          disk: `${formatGibibytes(bavail * bsize)} free of ${formatGibibytes(blocks * bsize)}`,
        };
      },
    },
  ],
  listTargets: ({ project = path.sep }) => [
    { context: os.hostname(), read: async (probe) => [await probe.measure(project)] },
  ],
};
