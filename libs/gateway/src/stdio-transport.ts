import { createTooLargeError, type Limits } from '@groundwork/config';
import { tryParseExactJson } from '@groundwork/json';
import type { Logger } from '@groundwork/telemetry';
import { splitLines } from '@groundwork/text';
import { getInputBacklog } from '@groundwork/upstreams/mcp';
import { type JSONRPCMessage, parseJSONRPCMessage, type Transport } from '@modelcontextprotocol/server';
import { getMaxReadBytes } from './client-request';
import { idPlaceholders, roundClientMessage } from './exact-numbers';
import { OutputBudget } from './output/output-budget';
import { getReplacementKey, OutputQueue } from './output/output-queue';
import { formatErrorResponse } from './protocol-errors';

/** Above this size, stdin is paused until the deferred requests have started. */
const MAX_DEFERRED_BYTES = 16_000_000;
/** A parsed request takes memory beyond its bytes. */
const MESSAGE_OVERHEAD_BYTES = 512;

interface DeferredRequest {
  readonly message: JSONRPCMessage & { readonly id: unknown };
  readonly byteCount: number;
}

/**
 * MCP on this process's stdio. The SDK's transport rounds numbers, closes on a long line, and buffers without limit.
 * While the client or an upstream server is behind with reading, requests are deferred. Notifications and responses
 * are not, since a call may be waiting for one.
 */
export class StdioTransport implements Transport {
  onclose?: Transport['onclose'];
  onerror?: Transport['onerror'];
  onmessage?: Transport['onmessage'];

  private readonly output: OutputQueue;
  private readonly deferred = new Set<DeferredRequest>();
  private deferredBytes = 0;
  private isClosed = false;

  constructor(
    private readonly limits: Limits,
    log: Logger,
  ) {
    // The only client is never disconnected: its spool is bounded by the calls that were in flight.
    this.output = new OutputQueue(process.stdout, new OutputBudget(Infinity, log));
    this.output.onUnblocked = this.startDeferred;
  }

  start(): Promise<void> {
    const { limits } = this;
    const fail = (error: Error): void => {
      if (!this.isClosed) this.onerror?.(error);
      void this.close();
    };
    const onSkipped = (start: string, end: string): void =>
      this.output.write(
        `${formatErrorResponse(createTooLargeError(limits, 'requestBytes'), findRequestId(start, end))}\n`,
      );
    process.stdout.on('error', fail);
    process.stdin
      .on('error', fail)
      .on('end', () => void this.close())
      .on('data', splitLines({ maxBytes: getMaxReadBytes(limits), onLine: this.receive, onSkipped }));
    return Promise.resolve();
  }

  send(message: JSONRPCMessage): Promise<void> {
    return Promise.try(() => {
      if (this.isClosed) throw new Error('The stdio transport is closed.');
      this.output.write(`${idPlaceholders.resolve(JSON.stringify(message))}\n`, getReplacementKey(message));
    });
  }

  close(): Promise<void> {
    if (!this.isClosed) {
      this.isClosed = true;
      this.deferred.clear();
      this.onclose?.();
    }
    return Promise.resolve();
  }

  private readonly receive = (line: Buffer): void => {
    const json = this.isClosed ? undefined : tryParseExactJson(String(line));
    if (json === undefined) return;
    try {
      const message = parseJSONRPCMessage(roundClientMessage(json));
      if (!('method' in message)) return this.onmessage?.(message);
      if ('id' in message) return this.defer({ message, byteCount: line.length + MESSAGE_OVERHEAD_BYTES });
      if (message.method === 'notifications/cancelled') this.cancelDeferred(message.params?.requestId);
      this.onmessage?.(message);
    } catch (error) {
      this.onerror?.(error as Error);
    }
  };

  private defer(request: DeferredRequest): void {
    this.deferred.add(request);
    this.deferredBytes += request.byteCount;
    if (this.deferred.size === 1) this.startDeferred();
    if (this.deferredBytes > MAX_DEFERRED_BYTES) process.stdin.pause();
  }

  private cancelDeferred(id: unknown): void {
    const request = this.deferred.values().find(({ message }) => message.id === id);
    if (request) this.removeDeferred(request);
  }

  private removeDeferred(request: DeferredRequest): void {
    this.deferred.delete(request);
    this.deferredBytes -= request.byteCount;
    if (this.deferredBytes <= MAX_DEFERRED_BYTES && process.stdin.isPaused()) process.stdin.resume();
  }

  private readonly startDeferred = (): void => {
    for (const request of this.deferred) {
      if (this.output.isBlocked) return;
      const backlog = getInputBacklog();
      if (backlog) return void backlog.then(this.startDeferred);
      this.removeDeferred(request);
      this.onmessage?.(request.message);
    }
  };
}

/**
 * Finds the id in the `start` or `end` of an oversized request; clients write it before or after `params`. Without the
 * id, the client could not match the error to its call.
 */
function findRequestId(start: string, end: string): unknown {
  const id =
    /^\s*\{[^{[]*?"id"\s*:\s*(-?\d[-+.\deE]*|"[^"\\]*")/.exec(start) ??
    /"id"\s*:\s*(-?\d[-+.\deE]*|"[^"\\]*")[^{}]*\}\s*$/.exec(end);
  return tryParseExactJson(id?.[1] ?? '');
}
