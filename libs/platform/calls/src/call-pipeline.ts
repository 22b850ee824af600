import {
  type AuditOptions,
  createMeta,
  type Effect,
  type Envelope,
  type ErrorCode,
  type ErrorPayload,
  GroundworkError,
  type Permission,
} from '@groundwork/contracts';
import type { Logger, Tracer } from '@groundwork/telemetry';
import { type CallRequest, createSpanId, type RequestContext } from './call';
import { createOverloadedError, toErrorPayload } from './errors';

/** A callable unit of work. Each step rejects by throwing a GroundworkError. */
export interface Operation<Input = unknown, Output = unknown> {
  readonly name: string;
  readonly effect: Effect;
  /** The permission that the caller needs. Undefined if the call is authorized elsewhere. */
  readonly permission: Permission | undefined;
  readonly audit?: AuditOptions;
  authorise?(origin: RequestContext): void;
  validate(input: unknown): Input;
  dispatch(input: Input, request: CallRequest): Promise<Output>;
  /** For an output that can itself report a failure. */
  getOutcome?(output: Output): CallRecord['outcome'];
}

export interface CallRecord {
  readonly name: string;
  readonly origin: RequestContext;
  readonly outcome: 'success' | ErrorCode;
  readonly durationMs: number;
  readonly audit?: AuditOptions;
}

interface CallPipelineOptions {
  readonly maxInFlight?: number;
  readonly tracer?: Tracer;
  authorise?(permission: Permission, origin: RequestContext): void;
  /** Runs after validation, with the validated input. It may wait for a user, and throws to reject the call. */
  approve?(operation: Operation, input: unknown, request: CallRequest): Promise<void>;
  beforeWrite?(operation: Operation, origin: RequestContext): Promise<void>;
  /** Runs once a write is recorded, before its caller gets the result. It must not throw. */
  afterWrite?(): Promise<void>;
}

/** `output` is separate from `record`, because the record is logged. */
type Recorder = (record: CallRecord, output: unknown) => void;

/** Runs every call through the same steps: authorise, validate, approve, dispatch, wrap, record. */
export class CallPipeline {
  private readonly recorders: Recorder[] = [];
  private inFlightCount = 0;

  constructor(
    private readonly log: Logger,
    private readonly options: CallPipelineOptions = {},
  ) {}

  get inFlight(): number {
    return this.inFlightCount;
  }

  onRecord(recorder: Recorder): void {
    this.recorders.push(recorder);
  }

  async run<Input, Output>(
    operation: Operation<Input, Output>,
    input: unknown,
    request: CallRequest,
  ): Promise<Envelope<Output>> {
    const { options } = this;
    const { name, permission, audit } = operation;
    const { origin } = request;
    const spanId = options.tracer && createSpanId();
    const startedAt = performance.now();
    let envelope: Envelope<Output>;
    let isWriteStarted = false;
    try {
      if (++this.inFlightCount > (options.maxInFlight ?? Infinity))
        throw createOverloadedError(this.inFlightCount - 1);
      if (origin.caller.refusal) throw new GroundworkError(origin.caller.refusal);
      if (permission) options.authorise?.(permission, origin);
      operation.authorise?.(origin);
      const validInput = operation.validate(input);
      if (options.approve) await options.approve(operation, validInput, request);
      if (operation.effect !== 'read') {
        await options.beforeWrite?.(operation, origin);
        isWriteStarted = true;
      }
      const data = await operation.dispatch(
        validInput,
        spanId ? { ...request, origin: { ...origin, spanId } } : request,
      );
      envelope = { success: true, data, meta: createMeta(startedAt) };
    } catch (error) {
      envelope = {
        success: false,
        error: toErrorPayload(error, origin.traceId, this.log),
        meta: createMeta(startedAt),
      };
    } finally {
      this.inFlightCount--;
    }
    const outcome = envelope.success
      ? (operation.getOutcome?.(envelope.data) ?? 'success')
      : envelope.error.code;
    const record = { name, origin, outcome, durationMs: envelope.meta.duration_ms, audit };
    this.record(record, envelope.success ? envelope.data : undefined);
    if (spanId) this.recordSpan(record, spanId);
    if (isWriteStarted) await options.afterWrite?.();
    return envelope;
  }

  /** Records a call that was rejected before it reached the pipeline. */
  recordRejection(name: string, origin: RequestContext, { code }: Pick<ErrorPayload, 'code'>): void {
    this.record({ name, origin, outcome: code, durationMs: 0 }, undefined);
  }

  private record(record: CallRecord, output: unknown): void {
    this.log.debug(record, 'Call finished');
    for (const recorder of this.recorders) recorder(record, output);
  }

  private recordSpan({ name, origin, outcome, durationMs }: CallRecord, id: string): void {
    const failure = outcome === 'success' ? undefined : outcome;
    const { traceId, spanId: parentId } = origin;
    this.options.tracer?.record({ name, traceId, id, parentId, endedAt: Date.now(), durationMs, failure });
  }
}
