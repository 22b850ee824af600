import type { Span } from './span';
import type { SpanExport } from './span-export';

/** Sends spans to the OpenTelemetry collector that the standard variables name. */
export class Tracer {
  private readonly export: Promise<SpanExport>;

  /** Returns `undefined`, without loading OpenTelemetry, unless `env` names a collector. */
  static ifConfigured(
    env: Readonly<Record<string, string | undefined>>,
    service: string,
  ): Tracer | undefined {
    const isNamed = (env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ?? env.OTEL_EXPORTER_OTLP_ENDPOINT) !== undefined;
    const isOff = env.OTEL_SDK_DISABLED?.toLowerCase() === 'true' || env.OTEL_TRACES_EXPORTER === 'none';
    return isNamed && !isOff ? new Tracer(env.OTEL_SERVICE_NAME ?? `groundwork-${service}`) : undefined;
  }

  private constructor(service: string) {
    this.export = import('./span-export').then(({ SpanExport }) => new SpanExport(service));
  }

  record(span: Span): void {
    void this.export.then((spans) => spans.add(span));
  }

  async close(): Promise<void> {
    await (await this.export).close();
  }
}
