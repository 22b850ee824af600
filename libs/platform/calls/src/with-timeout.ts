import { PausableTimer, raceWithSignal } from '@groundwork/async';
import { GroundworkError } from '@groundwork/contracts';
import type { Call, CallRequest, Elicit } from './call';
import { createCancelledError } from './errors';

interface TimeoutOptions {
  /** The operation's name, for the error message. */
  readonly name: string;
  readonly seconds: number;
  /** The key in config.yaml that sets it. */
  readonly setting: string;
}

/** Rejects on a cancellation or a timeout even if `work` ignores its signal. */
export async function withTimeout<T>(
  timeout: TimeoutOptions,
  request: CallRequest,
  work: (call: Call) => Promise<T>,
): Promise<T> {
  if (request.signal?.aborted) throw createCancelledError();
  const controller = new AbortController();
  const { signal } = controller;
  const timeoutMs = timeout.seconds * 1000;
  const cancel = (): void => controller.abort(createCancelledError());
  const timer = new PausableTimer(timeoutMs, () => controller.abort(createTimeoutError(timeout)));
  const elicit = request.elicit && withPausedTimeout(request.elicit, timer);
  request.signal?.addEventListener('abort', cancel);
  try {
    return await raceWithSignal(work({ ...request, signal, timeoutMs, elicit }), signal);
  } finally {
    timer.stop();
    request.signal?.removeEventListener('abort', cancel);
  }
}

/** Pauses `timer` during each elicitation. A client error counts as a cancelled form. */
function withPausedTimeout(elicit: Elicit, timer: PausableTimer): Elicit {
  return (elicitation) => timer.runPaused(() => elicit(elicitation)).catch(() => ({ action: 'cancel' }));
}

function createTimeoutError({ name, seconds, setting }: TimeoutOptions): GroundworkError {
  return new GroundworkError({
    code: 'TIMEOUT',
    message: `${name} did not finish within ${seconds} s.`,
    suggestion: `Try again, or raise ${setting} in config.yaml.`,
  });
}
