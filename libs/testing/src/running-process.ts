import {
  type ChildProcessWithoutNullStreams,
  spawn,
  type SpawnOptionsWithoutStdio,
} from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { waitUntil } from './wait-until';

export const WORKSPACE = fileURLToPath(new URL('../../..', import.meta.url));

export type Env = Readonly<Record<string, string | undefined>>;

export interface ProcessOutput {
  readonly exitCode: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** A child process, with all that it has printed so far. */
export class RunningProcess {
  readonly child: ChildProcessWithoutNullStreams;
  readonly finished: Promise<ProcessOutput>;
  stdout = '';
  stderr = '';
  private isClosed = false;

  constructor(command: string, args: readonly string[], options: SpawnOptionsWithoutStdio = {}) {
    this.child = spawn(command, args, options);
    this.child.stdout.setEncoding('utf8').on('data', (text: string) => (this.stdout += text));
    this.child.stderr.setEncoding('utf8').on('data', (text: string) => (this.stderr += text));
    this.child.once('close', () => (this.isClosed = true));
    this.finished = once(this.child, 'close').then(() => ({
      exitCode: this.child.exitCode,
      stdout: this.stdout,
      stderr: this.stderr,
    }));
  }

  /** Waits for the pattern on either stream, and returns its first group, or else the whole match. */
  async printed(pattern: RegExp, deadlineMs?: number): Promise<string> {
    const getMatch = (): string => {
      const output = this.stdout + this.stderr;
      const match = pattern.exec(output);
      if (!match)
        throw new Error(`${this.child.spawnargs.join(' ')} did not print ${String(pattern)}:\n${output}`);
      return match[1] ?? match[0];
    };
    // The output of a closed process is final, so a missing match fails without waiting for the deadline.
    await waitUntil(() => this.isClosed || getMatch(), deadlineMs);
    return getMatch();
  }

  /** Waits for the process to exit, and throws with its output if the exit code is not 0. */
  async succeeded(): Promise<ProcessOutput> {
    const finished = await this.finished;
    if (finished.exitCode !== 0)
      throw new Error(`${this.child.spawnargs.join(' ')} failed:\n${this.stdout}${this.stderr}`);
    return finished;
  }

  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<ProcessOutput> {
    this.child.kill(signal);
    return this.finished;
  }
}

/** For a program that uses the product's own source. */
export function startTypeScript(file: URL, env: Env = {}): RunningProcess {
  const args = ['--import', path.join(WORKSPACE, 'node_modules/tsx/dist/loader.mjs'), fileURLToPath(file)];
  return new RunningProcess(process.execPath, args, {
    cwd: WORKSPACE,
    env: { PATH: process.env.PATH, ...env },
  });
}
