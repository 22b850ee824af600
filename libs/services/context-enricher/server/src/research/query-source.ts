import { raceWithSignal } from '@groundwork/async';
import { type Progress, toErrorPayload } from '@groundwork/calls';
import type { SourceName, SourceReport } from '@groundwork/context-enricher/contract';
import { GroundworkError } from '@groundwork/contracts';
import type { CallContext } from '@groundwork/host';
import type { Source, SourceQuery, SourceResult } from './source';

export interface SourceOutcome {
  readonly report: SourceReport;
  /** Undefined if the source was skipped or failed. Its confidence equals the report's. */
  readonly result?: SourceResult;
}

/** Queries one source. A failure or a timeout becomes a report, so that the other sources still answer. */
export async function querySource(
  source: Source,
  query: SourceQuery,
  context: CallContext,
  timeoutMs: number,
): Promise<SourceOutcome> {
  const { name } = source;
  const started = performance.now();
  const getElapsedMs = (): number => Math.round((performance.now() - started) * 10) / 10;
  const controller = new AbortController();
  const { signal } = controller;
  let lastProgress: Progress | undefined;
  const progress = (report: Progress): void => context.progress((lastProgress = report));
  const timer = setTimeout(() => controller.abort(createTimeoutError(name, lastProgress)), timeoutMs);
  const cancel = (): void => controller.abort(context.signal.reason);
  context.signal.addEventListener('abort', cancel);
  try {
    const result = await raceWithSignal(source.query(query, { ...context, signal, progress }), signal);
    if (!result) return createSkippedOutcome(name);
    const confidence = result.evidence.length > 0 ? Math.round(result.confidence * 100) / 100 : 0;
    return {
      report: { name, status: 'answered', confidence, durationMs: getElapsedMs() },
      result: { ...result, confidence },
    };
  } catch (cause) {
    context.signal.throwIfAborted();
    const { code, message, suggestion } = toErrorPayload(cause, context.traceId, context.log);
    const error = { code, message, suggestion };
    return { report: { name, status: 'failed', confidence: 0, durationMs: getElapsedMs(), error } };
  } finally {
    clearTimeout(timer);
    context.signal.removeEventListener('abort', cancel);
  }
}

export function createSkippedOutcome(name: SourceName): SourceOutcome {
  return { report: { name, status: 'skipped', confidence: 0, durationMs: 0 } };
}

function describeProgress(name: SourceName, report: Progress | undefined): string {
  if (report?.total === undefined) return name === 'files' ? ' Indexing has reported no progress yet.' : '';
  const { message = 'Progress', progress, total } = report;
  return ` ${message}: ${progress.toLocaleString('en')} of ${total.toLocaleString('en')} done.`;
}

function createTimeoutError(name: SourceName, progress: Progress | undefined): GroundworkError {
  return new GroundworkError({
    code: 'TIMEOUT',
    message: `The ${name} source did not answer in time.${describeProgress(name, progress)}`,
    suggestion: 'Repeat the call, because indexing continues, or raise limits.querySeconds in config.yaml.',
  });
}
