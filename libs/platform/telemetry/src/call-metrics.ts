import type { Service } from '@groundwork/contracts';
import { Histogram, Registry } from 'prom-client';
import { addGauge } from './gauge';

/** The part of a call pipeline that metrics read. It is declared here because the pipeline imports this library. */
interface CallSource {
  readonly inFlight: number;
  onRecord(
    listener: (record: { name: string; outcome: string; durationMs: number }, output: unknown) => void,
  ): void;
}

export function measureCalls(pipeline: CallSource, services: readonly Service[]): Registry {
  const registry = new Registry();
  const durations = new Histogram({
    name: 'groundwork_call_duration_seconds',
    help: 'Calls and how long they took, by tool and outcome.',
    labelNames: ['tool', 'outcome'],
    buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2, 10, 60],
    registers: [registry],
  });
  pipeline.onRecord(({ name, outcome, durationMs }) =>
    durations.observe({ tool: name, outcome }, durationMs / 1000),
  );
  addGauge(registry, { name: 'calls_in_flight', help: 'Calls under way.' }, () => [[{}, pipeline.inFlight]]);
  measureResults(pipeline, services, registry);
  return registry;
}

/** A tool's metrics are derived from its results, so they do not depend on where its service runs. */
function measureResults(pipeline: CallSource, services: readonly Service[], registry: Registry): void {
  for (const tool of services.flatMap(({ tools }) => tools)) {
    for (const metric of tool.metrics ?? []) {
      const { help, labelNames, buckets } = metric;
      const name = `groundwork_${metric.name}`;
      const histogram = new Histogram({ name, help, labelNames, buckets, registers: [registry] });
      pipeline.onRecord((record, output) => {
        if (record.name !== tool.name || record.outcome !== 'success') return;
        for (const { labels, value } of metric.samples(output)) histogram.observe(labels, value);
      });
    }
  }
}
