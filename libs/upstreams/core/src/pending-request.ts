import { PausableTimer } from '@groundwork/async';
import type { CallRequest, ElicitationRequest, ElicitationResult, Progress } from '@groundwork/calls';
import { UpstreamError } from './upstream-error';

/** One request in flight. Its idle timeout restarts on progress, and is paused during an elicitation. */
export class PendingRequest {
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;
  private readonly idleTimer: PausableTimer;
  private readonly cancel = (): void => this.controller.abort('The caller cancelled.');

  constructor(
    readonly request: CallRequest,
    timeoutSeconds: number,
  ) {
    request.signal?.addEventListener('abort', this.cancel);
    this.idleTimer = new PausableTimer(timeoutSeconds * 1000, () =>
      this.controller.abort(
        new UpstreamError('timeout', `The server did not answer within ${timeoutSeconds} s.`),
      ),
    );
  }

  reportProgress(progress: Progress): void {
    this.idleTimer.restart();
    this.request.onProgress?.(progress);
  }

  elicit(elicitation: ElicitationRequest): Promise<ElicitationResult> {
    return this.idleTimer.runPaused(async () => {
      this.idleTimer.restart();
      return (await this.request.elicit?.(elicitation)) ?? { action: 'decline' };
    });
  }

  dispose(): void {
    this.idleTimer.stop();
    this.request.signal?.removeEventListener('abort', this.cancel);
  }
}
