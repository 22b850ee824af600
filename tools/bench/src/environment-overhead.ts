import { execFileSync } from 'node:child_process';
import path from 'node:path';
import {
  CliHarness,
  connectClient,
  createKubeconfig,
  formatKubectlTable,
  PODS_HEADING,
  StubExecutables,
  writeFiles,
} from '@groundwork/testing';
import * as z from 'zod';
import { getMedian, getPercentile, measureMilliseconds, roundFigure } from './timing';

const ROUNDS = 40;
const Answer = z.object({ data: z.object({ reports: z.tuple([z.object({ total: z.number() })]) }) });

/** Prints how much longer an uncached `inspect_environment` takes, through MCP, than a fake kubectl alone. */
export async function benchEnvironment(): Promise<void> {
  const rows: Record<string, object> = {};
  for (const count of [20, 5000]) {
    const pods = Array.from(
      { length: count },
      (_, n) => `shop|web-${n}|1/1|Running|0|2d|10.1.0.4|a|<none>|<none>`,
    );
    const { directory } = new StubExecutables({
      kubectl: { replies: { pods: formatKubectlTable([PODS_HEADING, ...pods]) } },
    });
    const installation = new CliHarness({}, { PATH: directory });
    writeFiles(installation.userHome, { '.kube/config': createKubeconfig({ kind: {} }) });
    const client = await connectClient('2.x', installation);
    const inspect = async (): Promise<void> => {
      const result = await client.callTool({
        name: 'inspect_environment',
        arguments: { question: 'Is the web pod up?', fresh: true },
      });
      if (Answer.parse(result.structuredContent).data.reports[0].total !== count)
        throw new Error('Pods are missing.');
    };

    const first = await measureMilliseconds(inspect);
    const alone: number[] = [];
    const added: number[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      const program = await measureMilliseconds(() =>
        execFileSync(path.join(directory, 'kubectl'), ['pods'], { env: {} }),
      );
      alone.push(program);
      added.push((await measureMilliseconds(inspect)) - program);
    }
    await client.close();
    rows[`${count} pods`] = {
      'program alone': roundFigure(getMedian(alone)),
      'added, median': roundFigure(getMedian(added)),
      'added, p95': roundFigure(getPercentile(added, 0.95)),
      'first call, with loading': roundFigure(first),
    };
  }
  console.log(`Milliseconds, over ${ROUNDS} interleaved runs`);
  console.table(rows);
}
