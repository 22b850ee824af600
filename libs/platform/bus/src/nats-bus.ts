import { setTimeout as sleep } from 'node:timers/promises';
import { type Call, createCancelledError, type ElicitationRequest } from '@groundwork/calls';
import { type Contract, GroundworkError } from '@groundwork/contracts';
import { roundNumbers, validateRounded } from '@groundwork/json';
import { createInbox, type Msg, type NatsConnection } from '@nats-io/transport-node';
import * as z from 'zod';
import { type Bus, createNoResponderError, createReplicaLostError } from './bus';
import { type Chunk, ChunkReader, publishChunks, toChunks } from './chunks';
import {
  getCallSubject,
  getCancelSubject,
  getInboxPrefix,
  HEARTBEAT_TIMEOUT_MS,
  type WireElicitationReply,
  WireReply,
  type WireRequest,
} from './wire';

const NO_RESPONDERS = 503;
/** Idle time is counted in ticks and not by the clock, so that a pause of this process does not time out a replica. */
const TICK_MS = 250;
const READ_RETRIES = 2;
/** When a cluster node fails, its replicas have no subscriptions until they reconnect to another node. */
const FAILOVER_MS = 1000;
const FAILOVER_POLL_MS = 50;

const NO_RESPONDERS_ERROR = new Error('No replica is subscribed to the call subject');
const HEARTBEAT_TIMEOUT_ERROR = new Error(`The replica sent no heartbeat for ${HEARTBEAT_TIMEOUT_MS} ms`);

interface PendingCall {
  readonly contract: Contract;
  readonly call: Call;
  readonly unsentChunks: Chunk[];
  readonly replies: ChunkReader;
  /** The subjects on which the service waits for an elicitation response. */
  readonly elicitationSubjects: Set<string>;
  idleMs: number;
  resolve(data: unknown): void;
  reject(error: Error): void;
}

/** The client side of the bus on NATS. */
export class NatsBus implements Bus {
  private readonly inbox: string;
  /** Keyed by reply subject. */
  private readonly pending = new Map<string, PendingCall>();
  /** Keyed by service name. */
  private readonly lastReplyTimes = new Map<string, number>();
  private readonly ticker = setInterval(() => this.checkHeartbeats(), TICK_MS).unref();
  private requestCount = 0;

  constructor(
    private readonly nats: NatsConnection,
    inboxPrefix: string,
  ) {
    this.inbox = createInbox(inboxPrefix);
    nats.subscribe(`${this.inbox}.*`, {
      callback: (error, message) => {
        if (!error) this.receiveMessage(message);
      },
    });
  }

  /**
   * Retries a read on another replica if its replica dies. A write is not retried, because it may have been applied.
   */
  async send(contract: Contract, input: unknown, call: Call): Promise<unknown> {
    for (let retries = 0; ; retries++) {
      try {
        return await this.sendWithFailover(contract, input, call);
      } catch (error) {
        if (error === NO_RESPONDERS_ERROR)
          throw retries === 0 ? createNoResponderError(contract) : createReplicaLostError(contract);
        if (error !== HEARTBEAT_TIMEOUT_ERROR) throw error;
        if (contract.effect !== 'read') throw createReplicaLostError(contract);
        await this.ping();
        if (retries === READ_RETRIES || call.signal.aborted) throw createReplicaLostError(contract);
      }
    }
  }

  /** A call that had no responders was never received, so even a write is safe to resend. */
  private async sendWithFailover(contract: Contract, input: unknown, call: Call): Promise<unknown> {
    for (;;) {
      try {
        return await this.sendOnce(contract, input, call);
      } catch (error) {
        if (error !== NO_RESPONDERS_ERROR || !this.mayBeFailingOver(contract.service)) throw error;
        await sleep(FAILOVER_POLL_MS);
        if (call.signal.aborted || this.nats.isClosed()) throw createCancelledError();
      }
    }
  }

  private mayBeFailingOver(service: string): boolean {
    const msSinceLastReply = performance.now() - (this.lastReplyTimes.get(service) ?? -Infinity);
    return this.nats.info?.cluster !== undefined && msSinceLastReply < FAILOVER_MS;
  }

  private async sendOnce(contract: Contract, input: unknown, call: Call): Promise<unknown> {
    const reply = `${this.inbox}.${++this.requestCount}`;
    const request: WireRequest = {
      input,
      origin: call.origin,
      timeoutMs: call.timeoutMs,
      canAsk: call.elicit !== undefined,
    };
    const chunks = toChunks(request, this.nats);
    const cancel = (): void => this.abortCall(reply, createCancelledError());
    call.signal.addEventListener('abort', cancel);
    try {
      return await new Promise((resolve, reject) => {
        const unsentChunks = chunks.splice(1);
        this.pending.set(reply, {
          contract,
          call,
          unsentChunks,
          replies: new ChunkReader(),
          elicitationSubjects: new Set(),
          idleMs: 0,
          resolve,
          reject,
        });
        publishChunks(this.nats, getCallSubject(contract.service, contract.name), chunks, reply);
      });
    } finally {
      this.pending.delete(reply);
      call.signal.removeEventListener('abort', cancel);
    }
  }

  async ping(): Promise<void> {
    try {
      await this.nats.rtt();
    } catch {
      throw new GroundworkError({
        code: 'SERVICE_UNAVAILABLE',
        message: 'The connection to NATS is down.',
        suggestion: 'Check nats-server. Groundwork reconnects by itself.',
      });
    }
  }

  async close(): Promise<void> {
    clearInterval(this.ticker);
    for (const reply of this.pending.keys()) this.abortCall(reply, createCancelledError());
    await this.nats.close();
  }

  private receiveMessage(message: Msg): void {
    const pending = this.pending.get(message.subject);
    if (!pending) return;
    if (message.headers?.code === NO_RESPONDERS) return pending.reject(NO_RESPONDERS_ERROR);
    pending.idleMs = 0;
    this.lastReplyTimes.set(pending.contract.service, performance.now());
    try {
      const assembled = pending.replies.read(message);
      if (assembled)
        this.handleReply(
          validateRounded(assembled.message, (reply) => WireReply.parse(reply)),
          pending,
        );
    } catch (cause) {
      this.abortCall(message.subject, createMalformedReplyError(pending.contract, cause));
    }
  }

  private handleReply(reply: WireReply, pending: PendingCall): void {
    // Without this check, a plugin could make this process publish to a subject that is forbidden to the plugin.
    if ('subject' in reply && !reply.subject.startsWith(`${getInboxPrefix(pending.contract.service)}.`))
      throw new Error(`Subject "${reply.subject}" is outside the service's inbox`);
    switch (reply.type) {
      case 'alive':
        return;
      case 'continue':
        return publishChunks(this.nats, reply.subject, pending.unsentChunks.splice(0));
      case 'progress': {
        const { type, ...progress } = reply;
        return pending.call.onProgress?.(progress);
      }
      case 'question':
        return void this.relayElicitation(reply.question, reply.subject, pending).catch((cause: unknown) =>
          pending.reject(createMalformedReplyError(pending.contract, cause)),
        );
      case 'result':
        // A plugin's output is forwarded exactly. Other output is validated against a schema of ordinary numbers.
        return pending.resolve(
          pending.contract.output instanceof z.ZodUnknown ? reply.data : roundNumbers(reply.data),
        );
      case 'error':
        return pending.reject(new GroundworkError(reply.error));
    }
  }

  private async relayElicitation(
    question: ElicitationRequest,
    subject: string,
    { call, elicitationSubjects }: PendingCall,
  ): Promise<void> {
    // Publish the first heartbeat here: an invalid `subject` throws, which must not happen in the timer callback.
    this.sendElicitationReply(subject, { type: 'alive' });
    elicitationSubjects.add(subject);
    const answer = await call.elicit?.(question);
    elicitationSubjects.delete(subject);
    this.sendElicitationReply(subject, { type: 'answer', answer });
  }

  private sendElicitationReply(subject: string, answer: WireElicitationReply): void {
    if (!this.nats.isClosed()) publishChunks(this.nats, subject, toChunks(answer, this.nats));
  }

  private checkHeartbeats(): void {
    for (const [reply, pending] of this.pending) {
      for (const subject of pending.elicitationSubjects)
        this.sendElicitationReply(subject, { type: 'alive' });
      pending.idleMs += TICK_MS;
      if (pending.idleMs > HEARTBEAT_TIMEOUT_MS) this.abortCall(reply, HEARTBEAT_TIMEOUT_ERROR);
    }
  }

  private abortCall(reply: string, error: Error): void {
    const pending = this.pending.get(reply);
    if (!pending) return;
    pending.reject(error);
    if (!this.nats.isClosed()) this.nats.publish(getCancelSubject(pending.contract.service), reply);
  }
}

function createMalformedReplyError({ service, name }: Contract, cause: unknown): GroundworkError {
  return new GroundworkError(
    {
      code: 'SERVICE_UNAVAILABLE',
      message: `The reply of ${service} to ${name} was incomplete or malformed.`,
      suggestion: 'Try again. If it persists, check that the service follows docs/bus.md.',
    },
    { cause },
  );
}
