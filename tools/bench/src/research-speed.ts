import { execFileSync, spawnSync } from 'node:child_process';
import path from 'node:path';
import { CliHarness, connectClient, getTestExecutable } from '@groundwork/testing';
import { readQueries } from './labelled-queries';
import { readPeakMegabytes, readResidentMegabytes } from './process-usage';
import { callResearch, LONG_TIMEOUT } from './research-client';
import type { QuerySet } from './research-quality';
import { getMedian, getPercentile, measureEachInput, measureMilliseconds, roundFigure } from './timing';

const MINISEARCH = path.join(import.meta.dirname, 'fixtures/minisearch-index.js');
const RIPGREP = ['--no-config', '--no-require-git', '--hidden', '--glob=!.git', '--max-filesize=2000000'];
const OUTPUT = { encoding: 'utf8', maxBuffer: Infinity } as const;
/** Warm-up queries. They share few words with any query file, so they fill no cache for it. */
const WARM_UP = ['Where is the first value set?', 'How do I copy a list?', 'the new nmae of a type'];
const ROUNDS = 5;

/** Prints what `research` costs on a tree, beside one pass of ripgrep and, unless it is left out, MiniSearch's index. */
export async function benchResearchSpeed(
  { tree, queries }: QuerySet,
  withMiniSearch: boolean,
): Promise<void> {
  const questions = readQueries(queries).map(({ query }) => query);
  // This pass also brings the tree into the page cache, for everyone alike.
  const rg = getTestExecutable('rg');
  const files = execFileSync(rg, [...RIPGREP, '--files-with-matches', '.', tree], OUTPUT);
  const ripgrep = await measureEachInput(new Array(ROUNDS).keys(), () =>
    spawnSync(rg, [...RIPGREP, '--count', '--ignore-case', 'idempotent', tree], OUTPUT),
  );

  const groundwork = new CliHarness({}, { GROUNDWORK_PROJECT: tree }).configure(LONG_TIMEOUT);
  const { first, warm } = await served(groundwork, questions);
  const oneShot = await measureEachInput(questions.slice(0, ROUNDS), async (question) => {
    const { exitCode, stderr } = await groundwork.run(['research', question]);
    if (exitCode !== 0) throw new Error(stderr);
  });
  const peer: unknown = withMiniSearch
    ? JSON.parse(execFileSync(process.execPath, [MINISEARCH], { ...OUTPUT, input: files }))
    : {};

  console.log(`The first index of ${tree}. Groundwork's process is a whole gateway.`);
  console.table({ Groundwork: first, 'MiniSearch, stock': peer });
  console.log('Questions, in ms');
  console.table({ ...warm, 'one-shot command': spread(oneShot), 'one ripgrep pass': spread(ripgrep) });
}

async function served(
  groundwork: CliHarness,
  questions: readonly string[],
): Promise<{ first: object; warm: object }> {
  const gateway = await groundwork.serve();
  const { pid } = gateway.program.child;
  const client = await connectClient('2.x', gateway);
  try {
    const ask = (question: string): ReturnType<typeof callResearch> => callResearch(client, question);
    const idle = readResidentMegabytes(pid);
    let files = 0;
    const milliseconds = await measureMilliseconds(async () => (files = (await ask('index')).filesAnalysed));
    const peak = readPeakMegabytes(pid);
    await measureEachInput(new Array<string[]>(10).fill(WARM_UP).flat(), ask);
    const warm = {
      'through MCP, never asked before': spread(await measureEachInput(questions, ask)),
      'through MCP, asked again': spread(
        await measureEachInput(new Array<readonly string[]>(ROUNDS).fill(questions).flat(), ask),
      ),
    };
    return {
      first: {
        files,
        seconds: roundFigure(milliseconds / 1000),
        'peak MB': peak,
        'MB over idle': peak - idle,
      },
      warm,
    };
  } finally {
    await client.close();
    await groundwork.stopAll();
  }
}

function spread(times: readonly number[]): object {
  return {
    count: times.length,
    p50: roundFigure(getMedian(times)),
    p95: roundFigure(getPercentile(times, 0.95)),
    most: roundFigure(Math.max(...times)),
  };
}
