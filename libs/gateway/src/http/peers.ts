import { type Broker, GATEWAYS_SUBJECT, Responder } from '@groundwork/bus';
import { createRequestContext } from '@groundwork/calls';
import type { Settings } from '@groundwork/config';
import { type Contract, defineContract } from '@groundwork/contracts';
import { tryParseExactJson } from '@groundwork/json';
import type { Logger } from '@groundwork/telemetry';
import * as z from 'zod';
import type { Continuation } from '../client-request';
import type { Dispatcher } from '../dispatcher';
import { SessionEvent } from './session-event';

/** Effectively unlimited: the replica that holds the call enforces its timeout. */
const RESUME_TIMEOUT_MS = 86_400_000;

const PeerMessage = z.object({ from: z.string(), event: SessionEvent });
const ResumeInput = z.object({
  subject: z.string(),
  requestState: z.string(),
  inputResponses: z.record(z.string(), z.unknown()).optional(),
});

function createResumeContract(replica: string): Contract {
  return defineContract({
    service: 'gateway',
    name: `resume-${replica}`,
    effect: 'write',
    input: ResumeInput,
    output: z.unknown(),
  });
}

/**
 * Connects this gateway to its other replicas. A client's next message may reach a replica that does not hold its
 * call.
 */
export class Peers {
  private readonly responder: Responder;
  private readonly deregister: () => void;

  constructor(
    private readonly broker: Broker,
    private readonly dispatcher: Dispatcher,
    onEvent: (event: SessionEvent) => void,
    { limits }: Settings,
    log: Logger,
  ) {
    broker.nats.subscribe(GATEWAYS_SUBJECT, {
      callback: (error, message) => {
        const peerMessage = error
          ? undefined
          : PeerMessage.safeParse(tryParseExactJson(message.string())).data;
        if (peerMessage && peerMessage.from !== dispatcher.replica) onEvent(peerMessage.event);
      },
    });
    this.responder = new Responder(broker.nats, 'gateway', limits, log);
    this.responder.serve(
      createResumeContract(dispatcher.replica).name,
      async (input, { origin, signal, onProgress }) => {
        const { subject, requestState, inputResponses } = ResumeInput.parse(input);
        return dispatcher.resume(subject, {
          caller: origin.caller,
          signal,
          onProgress,
          requestState,
          inputResponses,
        });
      },
    );
    dispatcher.resumeOnReplica = (replica, subject, request) => this.resume(replica, subject, request);
    this.deregister = broker.announce();
  }

  /** Throws if `event` exceeds the maximum payload of NATS. */
  publishEvent(event: SessionEvent): void {
    this.broker.nats.publish(GATEWAYS_SUBJECT, JSON.stringify({ from: this.dispatcher.replica, event }));
  }

  async close(): Promise<void> {
    this.deregister();
    await this.responder.drain();
  }

  private resume(replica: string, subject: string, request: Continuation): Promise<unknown> {
    const { caller, requestState, inputResponses, onProgress } = request;
    const controller = new AbortController();
    request.signal?.addEventListener('abort', () => controller.abort());
    const call = {
      origin: createRequestContext(caller, 'mcp'),
      signal: controller.signal,
      onProgress,
      timeoutMs: RESUME_TIMEOUT_MS,
    };
    return this.broker.bus.send(
      createResumeContract(replica),
      { subject, requestState, inputResponses },
      call,
    );
  }
}
