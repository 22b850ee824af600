import type { ServerResponse } from 'node:http';
import type { OutputBudget } from '../output/output-budget';
import { getReplacementKey, OutputQueue } from '../output/output-queue';

const KEEP_ALIVE_MS = 15_000;
/** Node concatenates a string body with the headers, which is faster than a Buffer only for a short body. */
const MAX_STRING_BODY_LENGTH = 4096;
const KEEP_ALIVE = ':\n\n';

/** The response to one HTTP request: plain JSON, or an event stream if a message must precede the result. */
export class Reply {
  readonly output: OutputQueue;

  constructor(
    readonly response: ServerResponse,
    budget: OutputBudget,
  ) {
    this.output = new OutputQueue(response, budget);
    // A pipelined response that still waits for the socket gets no `close` event.
    if (!response.socket) {
      const { socket } = response.req;
      socket.once('close', this.output.disconnect);
      response.once('close', () => socket.off('close', this.output.disconnect));
    }
  }

  openStream(): void {
    const { response } = this;
    if (response.headersSent) return;
    response.writeHead(200, {
      'content-type': 'text/event-stream',
      'cache-control': 'no-cache, no-transform',
      'x-accel-buffering': 'no',
    });
    response.flushHeaders();
    // Proxies close idle streams.
    const keepAlive = setInterval(() => this.output.write(KEEP_ALIVE, KEEP_ALIVE), KEEP_ALIVE_MS).unref();
    response.once('close', () => clearInterval(keepAlive));
  }

  send(message: object): void {
    if (this.response.destroyed) return;
    this.openStream();
    const frame = { jsonrpc: '2.0', ...message };
    this.output.write(`event: message\ndata: ${JSON.stringify(frame)}\n\n`, getReplacementKey(frame));
  }

  finish(message: object): void {
    if (this.response.headersSent) {
      this.send(message);
      this.output.end();
      return;
    }
    const json = JSON.stringify({ jsonrpc: '2.0', ...message });
    this.sendJson(json.length <= MAX_STRING_BODY_LENGTH ? json : Buffer.from(json));
  }

  sendJson(json: string | Buffer): void {
    this.response.writeHead(200, [
      'content-type',
      'application/json',
      'content-length',
      Buffer.byteLength(json),
    ]);
    this.output.end(json);
  }

  /** Ends the response without a result, as for a cancelled request. */
  end(): void {
    if (!this.response.destroyed) this.openStream();
    this.output.end();
  }
}
