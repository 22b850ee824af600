import { spawn } from 'node:child_process';

const MAX_STDERR_BYTES = 16_000;

export interface ProcessOptions {
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string;
  /** The complete environment. Nothing is inherited. */
  readonly env: Readonly<Record<string, string>>;
  readonly input?: string | Uint8Array;
  /** Aborting it kills the process and its process group. */
  readonly signal?: AbortSignal;
  readonly onStart?: (pid: number) => void;
  readonly onOutput?: (chunk: Buffer, stream: 'stdout' | 'stderr') => void;
}

export interface ProcessResult {
  /** Undefined if a signal killed the process. */
  readonly exitCode: number | undefined;
  readonly stdout: Buffer;
  /** The last MAX_STDERR_BYTES bytes of stderr. */
  readonly stderr: string;
}

/** Runs an executable without a shell or a terminal. Rejects only if the process cannot be started. */
export function runProcess(options: ProcessOptions): Promise<ProcessResult> {
  const { command, args, cwd, env, input, signal, onStart, onOutput } = options;
  return new Promise((resolve, reject) => {
    const child = spawn(command, args, { cwd, env, detached: true });
    child.on('error', reject);
    const { pid } = child;
    if (pid === undefined) return;

    const stdout: Buffer[] = [];
    let stderr = Buffer.alloc(0);
    const kill = (): void => {
      killGroup(pid);
      // A process that has left the group could keep the pipes open.
      for (const stream of child.stdio) stream?.destroy();
    };
    child.stdout.on('data', (chunk: Buffer) => {
      stdout.push(chunk);
      onOutput?.(chunk, 'stdout');
    });
    child.stderr.on('data', (chunk: Buffer) => {
      stderr = Buffer.concat([stderr, chunk]).subarray(-MAX_STDERR_BYTES);
      onOutput?.(chunk, 'stderr');
    });
    child.on('exit', () => killGroup(pid));
    child.on('close', (exitCode) => {
      signal?.removeEventListener('abort', kill);
      resolve({ exitCode: exitCode ?? undefined, stdout: Buffer.concat(stdout), stderr: stderr.toString() });
    });
    // Ignore EPIPE: the process may exit without reading its input, and its exit code reports the failure.
    child.stdin.on('error', () => undefined).end(input);
    onStart?.(pid);
    if (signal?.aborted) kill();
    else signal?.addEventListener('abort', kill);
  });
}

function killGroup(groupId: number): void {
  try {
    process.kill(-groupId, 'SIGKILL');
  } catch {
    // Every process in the group has already exited.
  }
}
