import { execFileSync } from 'node:child_process';
import { CliHarness, connectClient } from '@groundwork/testing';
import * as z from 'zod';
import { getMedian, getPercentile, measureMilliseconds, roundFigure } from './timing';

const ROUNDS = 15;
const Created = z.object({ data: z.object({ path: z.string() }) });
const Passing = z.object({ data: z.object({ status: z.literal('passing') }) });

/** Groundwork loads no pytest plugin that the machine happens to have, so neither does the bare run. */
const BARE_ENV = { PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1', PYTHONDONTWRITEBYTECODE: '1' };

/** Prints how much longer `test_project` takes, through MCP and with a changed file, than the tests alone. */
export async function benchIteration(): Promise<void> {
  const installation = new CliHarness();
  const env = { ...installation.env, ...BARE_ENV };
  // Bypasses any shim, whose start-up time would inflate the baseline.
  const python = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { env })
    .toString()
    .trim();
  const bareRuns = [
    ['node', process.execPath, ['--test', 'test/health.test.js']],
    ['python', python, ['-m', 'pytest', '-q']],
  ] as const;
  const client = await connectClient('2.x', installation);
  const call = async (name: string, input: Record<string, unknown>): Promise<unknown> =>
    (await client.callTool({ name, arguments: input })).structuredContent;

  const rows: Record<string, object> = {};
  for (const [template, program, args] of bareRuns) {
    const name = `bench-${template}`;
    const cwd = Created.parse(await call('create_project', { name, template })).data.path;
    const iterate = async (round: number): Promise<unknown> =>
      Passing.parse(await call('test_project', { name, files: [{ path: 'notes.md', content: `${round}` }] }));

    const first = await measureMilliseconds(() => iterate(-1));
    const alone: number[] = [];
    const added: number[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      const bare = await measureMilliseconds(() => execFileSync(program, args, { cwd, env }));
      alone.push(bare);
      added.push((await measureMilliseconds(() => iterate(round))) - bare);
    }
    rows[template] = {
      'tests alone': roundFigure(getMedian(alone)),
      'added, median': roundFigure(getMedian(added)),
      'added, p95': roundFigure(getPercentile(added, 0.95)),
      'first iteration': roundFigure(first),
    };
  }
  await client.close();
  console.log(`Milliseconds, over ${ROUNDS} interleaved runs`);
  console.table(rows);
}
