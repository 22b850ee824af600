import { randomUUID } from 'node:crypto';
import { ConcurrencyLimiter, isSubjectToAccessRules } from '@groundwork/access';
import {
  type CallRequest,
  createRequestContext,
  type ElicitationRequest,
  type ElicitationResult,
} from '@groundwork/calls';
import type { Settings } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import type { InputRequiredResult } from '@modelcontextprotocol/server';
import {
  type ClientRequest,
  type Continuation,
  ELICITATION_TIMEOUT_MS,
  supportsElicitation,
} from './client-request';
import { SuspendedCall } from './suspended-call';

/** Matches a `requestState`: the id of the replica that holds the call, a dot, and a random secret. */
const REQUEST_STATE = /^([\da-f-]{36})\.[\da-f-]{36}$/;

interface SuspendedCallEntry {
  readonly suspendedCall: SuspendedCall;
  /** Identifies the caller and the subject that may resume the call. */
  readonly owner: string;
  readonly expiryTimer: NodeJS.Timeout;
}

/** Runs a client's request against the catalog, with progress, cancellation and elicitation for the client's era. */
export class Dispatcher {
  readonly replica: string = randomUUID();
  /** Resumes a call that another replica holds. Undefined when the gateway runs without NATS. */
  resumeOnReplica:
    ((replica: string, subject: string, request: Continuation) => Promise<unknown>) | undefined;
  /** Limits the concurrent calls of each caller that is subject to access rules, so none can exhaust the gateway. */
  readonly calls: ConcurrencyLimiter;
  /** The number of elicitations that await a response. */
  pendingElicitationCount = 0;
  /** Set during shutdown, once no elicitation response can reach this process. */
  isUnreachable = false;
  /** Keyed by `requestState`. */
  private readonly suspendedCalls = new Map<string, SuspendedCallEntry>();

  constructor({ callsAtOnce }: Settings['access']) {
    this.calls = new ConcurrencyLimiter(callsAtOnce, 'calls at once (access.callsAtOnce)');
  }

  /** `subject` identifies the tool, resource or prompt, so that responses cannot be replayed into another request. */
  run<Result>(
    subject: string,
    request: ClientRequest,
    work: (request: CallRequest) => Promise<Result>,
  ): Promise<Result | InputRequiredResult> {
    if (request.era === 'modern' && request.requestState !== undefined)
      return this.resume(subject, request) as Promise<Result>;
    const limitedWork = isSubjectToAccessRules(request.caller) ? this.withConcurrencyLimit(work) : work;
    if (request.era === 'modern' && request.getElicitationSupport()) {
      const suspendedCall = new SuspendedCall(request, limitedWork, this.elicit);
      return this.runRoundTrip(suspendedCall, subject, request) as Promise<Result>;
    }

    const { caller, signal, onProgress, traceparent } = request;
    const elicit: CallRequest['elicit'] =
      request.era === 'legacy' && !request.lacksElicitation
        ? async (elicitationRequest) =>
            supportsElicitation(request.getElicitationSupport(), elicitationRequest)
              ? this.elicit(elicitationRequest, request.send)
              : undefined
        : undefined;
    return limitedWork({
      origin: createRequestContext(caller, 'mcp', traceparent),
      signal,
      onProgress,
      elicit,
    });
  }

  async resume(subject: string, request: Continuation): Promise<unknown> {
    const state = typeof request.requestState === 'string' ? request.requestState : '';
    const [, replica = this.replica] = REQUEST_STATE.exec(state) ?? [];
    if (replica !== this.replica && this.resumeOnReplica)
      return this.resumeOnReplica(replica, subject, request);
    return this.runRoundTrip(
      this.removeSuspendedCall(state, getOwnerKey(subject, request)),
      subject,
      request,
    );
  }

  private withConcurrencyLimit<Result>(work: (request: CallRequest) => Promise<Result>): typeof work {
    return async (request) => {
      const release = this.calls.take(request.origin.caller.id);
      try {
        return await work(request);
      } finally {
        release();
      }
    };
  }

  private readonly elicit = async (
    elicitationRequest: ElicitationRequest,
    send: (elicitationRequest: ElicitationRequest) => Promise<ElicitationResult>,
  ): Promise<ElicitationResult> => {
    if (this.isUnreachable) return { action: 'cancel' };
    this.pendingElicitationCount++;
    return send(elicitationRequest).finally(() => this.pendingElicitationCount--);
  };

  private async runRoundTrip(
    suspendedCall: SuspendedCall,
    subject: string,
    request: Continuation,
  ): Promise<unknown> {
    const roundTrip = await suspendedCall.runRoundTrip(request);
    if ('result' in roundTrip) return roundTrip.result;

    const owner = getOwnerKey(subject, request);
    const requestState = `${this.replica}.${randomUUID()}`;
    const expiry = setTimeout(
      () => this.removeSuspendedCall(requestState, owner).abort(),
      ELICITATION_TIMEOUT_MS,
    ).unref();
    this.suspendedCalls.set(requestState, { suspendedCall, owner, expiryTimer: expiry });
    return { resultType: 'input_required', inputRequests: roundTrip.inputRequests, requestState };
  }

  private removeSuspendedCall(requestState: string, owner: string): SuspendedCall {
    const entry = this.suspendedCalls.get(requestState);
    if (entry?.owner !== owner) {
      throw new GroundworkError({
        code: 'VALIDATION_ERROR',
        message: 'The requestState is unknown to this gateway, or has expired.',
        suggestion: 'Send the request again without requestState.',
      });
    }
    clearTimeout(entry.expiryTimer);
    this.suspendedCalls.delete(requestState);
    return entry.suspendedCall;
  }
}

function getOwnerKey(subject: string, { caller }: Continuation): string {
  return `${caller.id}\n${subject}`;
}
