import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { styleText } from 'node:util';
import type { Env } from '@groundwork/testing';

const NAME_WIDTH = 20;

/** One process of the cluster. Its output is forwarded to stdout, with its name as the prefix of each line. */
export class ClusterProcess {
  readonly exited: Promise<unknown>;
  /** Resolves to the first capture group of `readyPattern`. Rejects if the process exits before a line matches. */
  readonly ready: Promise<string>;
  private readonly child: ChildProcess;

  constructor(name: string, [command, ...args]: [string, ...string[]], env: Env, readyPattern: RegExp) {
    const printLine = (line: string): void =>
      console.log(`${styleText('cyan', name.padEnd(NAME_WIDTH))} | ${line}`);
    // A separate process group, so that Ctrl-C does not stop NATS while calls are draining.
    const child = spawn(command, args, { env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
    this.child = child;
    this.exited = once(child, 'close').then(() =>
      printLine(`Exited with ${String(child.exitCode ?? child.signalCode)}`),
    );
    this.ready = new Promise((resolve, reject) => {
      for (const input of [child.stdout, child.stderr]) {
        createInterface({ input }).on('line', (line) => {
          printLine(line);
          const match = readyPattern.exec(line);
          if (match) resolve(match[1] ?? '');
        });
      }
      this.exited.then(() => reject(new Error(`${name} did not start. See its log lines above.`)), reject);
    });
  }

  stop(): Promise<unknown> {
    this.child.kill();
    return this.exited;
  }
}
