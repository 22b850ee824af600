import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryParseExactJson } from '@groundwork/json';
import { NETWORK_VARIABLES } from '@groundwork/processes';
import { splitLines } from '@groundwork/text';
import {
  BEHIND_GATEWAY,
  createOversizedError,
  type StdioTransportConfig,
  UpstreamError,
} from '@groundwork/upstreams/core';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { InputBacklog } from './input-backlog';
import { restoreMessage, roundMessage } from './sdk-numbers';

const INHERITED_VARIABLES = /^(HOME|LOGNAME|PATH|SHELL|TERM|USER|TMPDIR|LANG|LC_ALL|TZ)$/i;
const SHUTDOWN_GRACE_MS = 500;
const MAX_OUTPUT_LINES = 5;
const STALL_MESSAGE = 'The server has stopped reading its stdin.';

const runningGroups = new Set<number>();
process.once('exit', () => runningGroups.forEach((group) => signalGroup(group, 'SIGKILL')));

/**
 * MCP over a child's stdio. The SDK's transport signals only the child, which leaves the real server running
 * behind `npx` or `sh -c`, and it cannot say why the child stopped.
 */
export class ChildTransport implements Transport {
  onclose?: Transport['onclose'];
  onmessage?: Transport['onmessage'];
  /** Set once the child has stopped, to the reason. */
  lastError: UpstreamError | undefined;

  private child: ChildProcessWithoutNullStreams | undefined;
  private backlog: InputBacklog | undefined;
  private stopping: Promise<void> | undefined;
  private readonly lastOutput: string[] = [];

  constructor(
    private readonly transportConfig: StdioTransportConfig,
    private readonly maxMessageBytes: number,
    private readonly onOutput: (line: string) => void,
  ) {}

  async start(): Promise<void> {
    const { command, args, cwd, env } = this.transportConfig;
    const inherited = Object.entries(process.env).filter(
      ([name]) => INHERITED_VARIABLES.test(name) || NETWORK_VARIABLES.test(name),
    );
    const child = spawn(command, args, {
      cwd,
      env: { ...Object.fromEntries(inherited), ...env, [BEHIND_GATEWAY]: '1' },
      // A separate process group, so that its descendants can be stopped with it.
      detached: true,
    });
    this.child = child;
    this.backlog = new InputBacklog(child.stdin, () => this.onOutput(STALL_MESSAGE));
    if (child.pid !== undefined) runningGroups.add(child.pid);
    try {
      await once(child, 'spawn');
    } catch (error) {
      const reason =
        cwd !== undefined && !existsSync(cwd) ? `its directory ${cwd} does not exist` : String(error);
      throw new UpstreamError('not_started', `"${command}" could not be started: ${reason}`);
    }
    this.attachListeners(child);
  }

  send(message: JSONRPCMessage): Promise<void> {
    const stdin = this.child?.stdin;
    if (!stdin?.writable)
      return Promise.reject(
        new UpstreamError('connection_lost', 'The server process has stopped.', {
          unsent: true,
          fatal: true,
        }),
      );
    // Cancellations and responses are still written, since the server may wait for them when it reads again.
    if (this.backlog?.isStalled && 'method' in message && 'id' in message)
      return Promise.reject(new UpstreamError('unavailable', STALL_MESSAGE, { unsent: true }));
    // The messages of one turn of the event loop share one system call.
    if (!stdin.writableCorked) {
      stdin.cork();
      setImmediate(() => stdin.uncork());
    }
    stdin.write(`${JSON.stringify(restoreMessage(message))}\n`);
    this.backlog?.checkLength();
    return Promise.resolve();
  }

  close(): Promise<void> {
    return (this.stopping ??= this.stop());
  }

  private attachListeners(child: ChildProcessWithoutNullStreams): void {
    const onTooLong = (): void => {
      this.lastError = createOversizedError('a message', this.maxMessageBytes);
      void this.close();
    };
    child.stdout.on(
      'data',
      splitLines({
        maxBytes: this.maxMessageBytes,
        onLine: (line) => this.handleStdoutLine(String(line)),
        onTooLong,
      }),
    );
    child.stderr.on(
      'data',
      splitLines({ maxBytes: 10_000, onLine: (line) => this.recordOutput(String(line)) }),
    );
    // A write to a child that has just died fails, and its exit gives the better reason.
    child.stdin.on('error', () => undefined);
    child.once('exit', () => void this.close());
  }

  private handleStdoutLine(line: string): void {
    const message = tryParseExactJson(line);
    // Many servers print a banner or their logs to stdout. The SDK's client validates what is left.
    if (typeof message === 'object' && message !== null && 'jsonrpc' in message)
      this.onmessage?.(roundMessage(message as JSONRPCMessage));
    else this.recordOutput(line);
  }

  private recordOutput(output: string): void {
    const line = output.trim();
    if (!line) return;
    if (this.lastOutput.push(line) > MAX_OUTPUT_LINES) this.lastOutput.shift();
    this.onOutput(line);
  }

  private async stop(): Promise<void> {
    const { child } = this;
    if (child?.pid !== undefined) {
      const closed = new Promise((resolve) => child.once('close', resolve));
      const waitForClose = (): Promise<unknown> =>
        Promise.race([closed, sleep(SHUTDOWN_GRACE_MS, undefined, { ref: false })]);
      child.stdin.end();
      if (child.exitCode === null && child.signalCode === null) await waitForClose();
      signalGroup(child.pid, 'SIGTERM');
      await waitForClose();
      signalGroup(child.pid, 'SIGKILL');
      runningGroups.delete(child.pid);
      for (const stream of child.stdio) stream?.destroy();

      const exitDescription =
        child.exitCode === null
          ? `was ended by ${child.signalCode ?? 'SIGKILL'}`
          : `exited with code ${child.exitCode}`;
      const outputSummary =
        this.lastOutput.length > 0 ? ` Its last output: ${this.lastOutput.join(' | ')}` : '';
      this.lastError ??= new UpstreamError(
        'connection_lost',
        `The server process ${exitDescription}.${outputSummary}`,
      );
    }
    this.onclose?.();
  }
}

function signalGroup(group: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-group, signal);
  } catch {
    // Every process in it has ended already.
  }
}
