import { chmodSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { readInvocationLog } from '../invocation-log';
import { createTempDirectory, writeFiles } from '../temp-directory';

interface Behaviour {
  /** The first reply whose key's words are all among the arguments is printed. If none matches, the process fails. */
  readonly replies?: Readonly<Record<string, string>>;
  readonly stderr?: string;
  /** The file of a Latch to wait for before printing. */
  readonly gate?: string;
}

const Run = z.object({
  program: z.string(),
  args: z.array(z.string()),
  env: z.record(z.string(), z.string()),
  cwd: z.string(),
  pid: z.number(),
});

const SCRIPT = `
const fs = require('node:fs');
const [args, { env, pid }] = [process.argv.slice(2), process];
fs.appendFileSync(directory + '/journal', JSON.stringify({ program, args, env, pid, cwd: process.cwd() }) + '\\n');
(function printReply() {
  if (gate && !fs.existsSync(gate)) return setTimeout(printReply, 10);
  const asked = Object.keys(replies).find((words) => words.split(' ').every((word) => args.includes(word)));
  if (asked) process.stdout.write(replies[asked]);
  else process.stderr.write(stderr), (process.exitCode = 1);
})();
`;

/** Programs such as kubectl that print set replies, and record how they were run. */
export class StubExecutables {
  /** A value for PATH. */
  readonly directory: string;

  constructor(programs: Readonly<Record<string, Behaviour>>, directory = createTempDirectory()) {
    this.directory = directory;
    for (const [program, { replies = {}, stderr = 'unknown command', gate }] of Object.entries(programs)) {
      const values = JSON.stringify({ program, directory, replies, stderr, gate });
      writeFiles(directory, {
        [program]: `#!${process.execPath}\nconst { program, directory, replies, stderr, gate } = ${values};${SCRIPT}`,
      });
      chmodSync(path.join(directory, program), 0o755);
    }
  }

  get runs(): z.infer<typeof Run>[] {
    return readInvocationLog(path.join(this.directory, 'journal')).map((entry) => Run.parse(entry));
  }

  get commandLines(): string[] {
    return this.runs.map(({ program, args }) => [program, ...args].join(' ')).sort();
  }
}

/** As kubectl and oc print one: each column is as wide as its widest cell, and three spaces more. */
export function formatKubectlTable(rows: readonly string[]): string {
  const cells = rows.map((row) => row.split('|'));
  const widths = (cells[0] ?? []).map((_, at) => Math.max(...cells.map((row) => row[at]?.length ?? 0)) + 3);
  return cells
    .map(
      (row) =>
        `${row
          .map((cell, at) => cell.padEnd(widths[at] ?? 0))
          .join('')
          .trimEnd()}\n`,
    )
    .join('');
}

export const PODS_HEADING = 'NAMESPACE|NAME|READY|STATUS|RESTARTS|AGE|IP|NODE|NOMINATED NODE|READINESS GATES';

interface KubeContext {
  readonly server?: string;
  readonly namespace?: string;
  readonly user?: object;
}

/** The first context is the current one. */
export function createKubeconfig(contexts: Readonly<Record<string, KubeContext>>): string {
  const entries = Object.entries(contexts);
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': entries[0]?.[0],
    contexts: entries.map(([name, { namespace }]) => ({
      name,
      context: { cluster: name, user: name, namespace },
    })),
    clusters: entries.map(([name, { server = 'https://127.0.0.1:6443' }]) => ({ name, cluster: { server } })),
    users: entries.map(([name, { user = { token: 'kube-token' } }]) => ({ name, user })),
  });
}
