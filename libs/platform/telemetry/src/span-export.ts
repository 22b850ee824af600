import { trustSystemCertificates } from '@groundwork/network';
import { ROOT_CONTEXT, SpanStatusCode, trace, TraceFlags, type Tracer } from '@opentelemetry/api';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { BatchSpanProcessor, TracerProvider } from '@opentelemetry/sdk-trace';
import type { Span } from './span';

/** Bounds how long an unreachable collector delays a command's exit. */
const EXPORT_TIMEOUT_MS = 2000;

export class SpanExport {
  private readonly provider: TracerProvider;
  private readonly tracer: Tracer;
  /** The ids of the span being added, which the SDK's id generator returns instead of random ones. */
  private ids = { traceId: '', id: '' };

  constructor(service: string) {
    trustSystemCertificates();
    this.provider = new TracerProvider({
      resource: resourceFromAttributes({ 'service.name': service }),
      idGenerator: { generateTraceId: () => this.ids.traceId, generateSpanId: () => this.ids.id },
      spanProcessors: [
        new BatchSpanProcessor({ exporter: new OTLPTraceExporter({ timeoutMillis: EXPORT_TIMEOUT_MS }) }),
      ],
    });
    this.tracer = this.provider.getTracer('groundwork');
  }

  add({ name, traceId, id, parentId, endedAt, durationMs, failure }: Span): void {
    this.ids = { traceId, id };
    const parent =
      parentId === undefined
        ? ROOT_CONTEXT
        : trace.setSpanContext(ROOT_CONTEXT, { traceId, spanId: parentId, traceFlags: TraceFlags.SAMPLED });
    const span = this.tracer.startSpan(name, { startTime: endedAt - durationMs }, parent);
    if (failure) span.setAttribute('error.type', failure).setStatus({ code: SpanStatusCode.ERROR });
    span.end(endedAt);
  }

  async close(): Promise<void> {
    await this.provider.shutdown().catch(() => undefined);
  }
}
