import { Gauge, type Registry } from 'prom-client';

interface GaugeOptions {
  readonly name: string;
  readonly help: string;
  readonly labelNames?: readonly string[];
}

type Sample = readonly [labels: Record<string, string>, value: number];

/** Adds a gauge that is read at each scrape. If `read` rejects, only this gauge has no samples. */
export function addGauge(
  registry: Registry,
  { name, help, labelNames = [] }: GaugeOptions,
  read: () => Sample[] | Promise<Sample[]>,
): void {
  new Gauge({
    name: `groundwork_${name}`,
    help,
    labelNames,
    registers: [registry],
    async collect() {
      const samples = await Promise.resolve(read()).catch(() => []);
      this.reset();
      for (const [labels, value] of samples) this.set(labels, value);
    },
  });
}
