import { setTimeout as sleep } from 'node:timers/promises';
import { PausableTimer } from '@groundwork/async';
import { type Call, createCancelledError, toErrorPayload } from '@groundwork/calls';
import { enforceLimit, type Limits } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import { roundNumbers } from '@groundwork/json';
import type { Logger } from '@groundwork/telemetry';
import { createInbox, type Msg, type NatsConnection, type Subscription } from '@nats-io/transport-node';
import { ChunkReader, publishChunks, toChunks } from './chunks';
import { elicitOverNats } from './elicit-over-nats';
import {
  getCallSubject,
  getCancelSubject,
  getInboxPrefix,
  HEARTBEAT_INTERVAL_MS,
  HEARTBEAT_TIMEOUT_MS,
  type WireReply,
  WireRequest,
} from './wire';

/** An allowance for the request context and the timeout, which do not count against the input's size limit. */
const REQUEST_FRAME_BYTES = 65_536;
const DRAIN_POLL_MS = 20;

type Handler = (input: unknown, call: Call) => Promise<unknown>;

/** The server side of the bus on NATS: one replica in its service's queue group. */
export class Responder {
  /** Keyed by reply subject. */
  private readonly inFlight = new Map<string, AbortController>();
  private readonly subscriptions: Subscription[] = [];
  private readonly heartbeat = setInterval(() => {
    for (const reply of this.inFlight.keys()) this.sendReply(reply, { type: 'alive' });
  }, HEARTBEAT_INTERVAL_MS).unref();

  constructor(
    private readonly nats: NatsConnection,
    private readonly service: string,
    private readonly limits: Limits,
    private readonly log: Logger,
  ) {
    nats.subscribe(getCancelSubject(service), {
      callback: (error, message) => {
        if (!error) this.inFlight.get(message.string())?.abort(createCancelledError());
      },
    });
  }

  serve(name: string, handler: Handler): void {
    const subject = getCallSubject(this.service, name);
    const callback = (error: Error | null, firstMessage: Msg): void => {
      if (error) this.log.error({ subject, reason: error.message }, 'NATS rejected a subscription');
      else if (firstMessage.reply) void this.handleCall(handler, firstMessage, firstMessage.reply);
    };
    this.subscriptions.push(this.nats.subscribe(subject, { queue: this.service, callback }));
  }

  /** Stops accepting calls, then finishes the in-flight calls and those that NATS has already delivered. */
  async drain(): Promise<void> {
    const deadline = performance.now() + this.limits.repositorySeconds * 1000;
    await this.waitForRoundTrip(Promise.all(this.subscriptions.map((subscription) => subscription.drain())));
    while (this.inFlight.size > 0 && performance.now() < deadline) await sleep(DRAIN_POLL_MS);
    await this.waitForRoundTrip(this.nats.flush());
    clearInterval(this.heartbeat);
  }

  private async waitForRoundTrip(roundTrip: Promise<unknown>): Promise<void> {
    await Promise.race([
      roundTrip.catch(() => undefined),
      sleep(HEARTBEAT_TIMEOUT_MS, undefined, { ref: false }),
    ]);
  }

  private async handleCall(handler: Handler, firstMessage: Msg, reply: string): Promise<void> {
    const controller = new AbortController();
    const { signal } = controller;
    const send = (message: WireReply): void => this.sendReply(reply, message);
    const end = (): void => controller.abort(createCancelledError());
    this.inFlight.set(reply, controller);
    let request: WireRequest | undefined;
    let deadline: PausableTimer | undefined;
    try {
      request = await this.readRequest(firstMessage, reply);
      const { input, origin, timeoutMs, canAsk } = request;
      // A caller that crashed sends no cancellation, so the responder also enforces the timeout.
      const timer = (deadline = new PausableTimer(timeoutMs + HEARTBEAT_TIMEOUT_MS, end));
      const data = await handler(input, {
        origin,
        timeoutMs,
        signal,
        onProgress: (progress) => send({ type: 'progress', ...progress }),
        elicit: canAsk
          ? (question) =>
              timer.runPaused(() =>
                elicitOverNats(this.nats, this.createInboxSubject(), question, { signal, end, reply: send }),
              )
          : undefined,
      });
      send({ type: 'result', data });
    } catch (error) {
      const reason: unknown = signal.aborted ? signal.reason : error;
      send({ type: 'error', error: toErrorPayload(reason, request?.origin.traceId ?? 'none', this.log) });
    } finally {
      deadline?.stop();
      this.inFlight.delete(reply);
    }
  }

  private async readRequest(firstMessage: Msg, reply: string): Promise<WireRequest> {
    const reader = new ChunkReader();
    try {
      const { message } = reader.read(firstMessage) ?? (await this.readRemainingChunks(reader, reply));
      const request = WireRequest.parse(roundNumbers(message));
      return { ...request, input: (message as WireRequest).input };
    } catch (cause) {
      if (cause instanceof GroundworkError) throw cause;
      throw new GroundworkError({
        code: 'VALIDATION_ERROR',
        message: 'The request on the bus was incomplete or malformed.',
        suggestion: 'Send it as docs/bus.md describes.',
      });
    }
  }

  private async readRemainingChunks(reader: ChunkReader, reply: string): Promise<{ message: unknown }> {
    const subscription = this.nats.subscribe(this.createInboxSubject());
    const timer = setTimeout(() => subscription.unsubscribe(), this.limits.querySeconds * 1000);
    try {
      this.sendReply(reply, { type: 'continue', subject: subscription.getSubject() });
      for await (const chunk of subscription) {
        enforceLimit(this.limits, 'requestBytes', reader.byteCount - REQUEST_FRAME_BYTES);
        const assembled = reader.read(chunk);
        if (assembled) return assembled;
      }
      throw new Error('Timed out waiting for the remaining chunks of the request');
    } finally {
      clearTimeout(timer);
      subscription.unsubscribe();
    }
  }

  private createInboxSubject(): string {
    return createInbox(getInboxPrefix(this.service));
  }

  private sendReply(subject: string, reply: WireReply): void {
    if (!this.nats.isClosed()) publishChunks(this.nats, subject, toChunks(reply, this.nats));
  }
}
