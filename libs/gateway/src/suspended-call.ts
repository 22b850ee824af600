import {
  type CallRequest,
  createRequestContext,
  type ElicitationRequest,
  type ElicitationResult,
} from '@groundwork/calls';
import type { InputRequests } from '@modelcontextprotocol/server';
import {
  type Continuation,
  type ModernRequest,
  parseElicitationResult,
  supportsElicitation,
} from './client-request';

export type RoundTrip = { readonly result: unknown } | { readonly inputRequests: InputRequests };

interface PendingElicitation {
  readonly elicitationRequest: ElicitationRequest;
  readonly resolve: (result: ElicitationResult) => void;
}

/** A call that outlives the 2026-07-28 request that started it, because it waits for an elicitation response. */
export class SuspendedCall {
  private readonly controller = new AbortController();
  private readonly pendingElicitations = new Map<string, PendingElicitation>();
  private readonly finished: Promise<RoundTrip>;
  private elicitationCount = 0;
  private interrupt: (() => void) | undefined;
  private currentRequest: Continuation | undefined;

  constructor(
    initialRequest: ModernRequest,
    work: (request: CallRequest) => Promise<unknown>,
    trackElicitation: (
      elicitationRequest: ElicitationRequest,
      send: (elicitationRequest: ElicitationRequest) => Promise<ElicitationResult>,
    ) => Promise<ElicitationResult>,
  ) {
    this.currentRequest = initialRequest;
    this.finished = work({
      origin: createRequestContext(initialRequest.caller, 'mcp', initialRequest.traceparent),
      signal: this.controller.signal,
      onProgress: initialRequest.onProgress && ((progress) => this.currentRequest?.onProgress?.(progress)),
      elicit: (elicitationRequest) =>
        supportsElicitation(initialRequest.getElicitationSupport(), elicitationRequest)
          ? trackElicitation(elicitationRequest, this.elicit)
          : Promise.resolve(undefined),
    }).then((result) => ({ result }));
  }

  /** Applies the `inputResponses` of `request`, then waits for the result or for further elicitations. */
  async runRoundTrip(request: Continuation): Promise<RoundTrip> {
    for (const [key, response] of Object.entries(request.inputResponses ?? {})) {
      this.pendingElicitations.get(key)?.resolve(parseElicitationResult(response));
      this.pendingElicitations.delete(key);
    }
    this.currentRequest = request;
    request.signal?.addEventListener('abort', this.abort);
    try {
      return await new Promise<RoundTrip>((resolve, reject) => {
        this.finished.then(resolve, reject);
        this.interrupt = () => resolve({ inputRequests: this.getInputRequests() });
        if (this.pendingElicitations.size > 0) setImmediate(this.interrupt);
      });
    } finally {
      request.signal?.removeEventListener('abort', this.abort);
      this.currentRequest = this.interrupt = undefined;
    }
  }

  readonly abort = (): void => {
    this.controller.abort();
    for (const { resolve } of this.pendingElicitations.values()) resolve({ action: 'cancel' });
  };

  private readonly elicit = (elicitationRequest: ElicitationRequest): Promise<ElicitationResult> =>
    new Promise((resolve) => {
      this.pendingElicitations.set(`question-${++this.elicitationCount}`, { elicitationRequest, resolve });
      this.interrupt?.();
    });

  private getInputRequests(): InputRequests {
    return Object.fromEntries(
      [...this.pendingElicitations].map(([key, { elicitationRequest }]) => [
        key,
        { method: 'elicitation/create', params: elicitationRequest },
      ]),
    );
  }
}
