import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { CliHarness, connectClient, createTempDirectory, startNats } from '@groundwork/testing';
import type { Client } from '@modelcontextprotocol/client';
import { readAnswerableQueries } from './labelled-queries';
import { getPercentile, measureEachInput, measureMilliseconds, roundFigure } from './timing';

const CALLS = 300;

type Way = (groundwork: CliHarness, natsUrl: string) => Promise<Client>;

const WAYS_IN: Readonly<Record<string, Way>> = {
  stdio: (groundwork) => connectClient('2.x', groundwork),
  HTTP: async (groundwork) => connectClient('2.x', await groundwork.serve()),
  async 'HTTP with NATS'(groundwork, NATS_URL) {
    await groundwork.startService('process-docs', { NATS_URL });
    return connectClient('2.x', await groundwork.serve([], { NATS_URL }));
  },
};

/** Prints a real MCP client's latency for a get and a search, on copies of the corpus that make up each size. */
export async function benchHandbookSpeed(
  corpus: string,
  queryFile: string,
  sizes: readonly number[],
): Promise<void> {
  const queries = readAnswerableQueries(queryFile).map(({ query }) => query);
  const nats = await startNats();
  const rows: Record<string, object> = {};
  try {
    for (const size of sizes) {
      const documents = replicateCorpus(corpus, size);
      const PROCESS_DIR = createTempDirectory(documents);
      for (const [way, connect] of Object.entries(WAYS_IN)) {
        const groundwork = new CliHarness({}, { PROCESS_DIR });
        const client = await connect(groundwork, nats.url);
        rows[`${size} documents, ${way}`] = await measure(client, queries, Object.keys(documents));
        await client.close();
        await groundwork.stopAll();
      }
    }
  } finally {
    await nats.stop();
  }
  console.log(`Handbook calls in ms: ${CALLS} of each, after as many to warm up`);
  console.table(rows);
}

async function measure(
  client: Client,
  queries: readonly string[],
  names: readonly string[],
): Promise<object> {
  const call = async (name: string, input: Record<string, unknown>): Promise<void> => {
    const result = await client.callTool({ name, arguments: input });
    if (result.isError) throw new Error(JSON.stringify(result.structuredContent));
  };
  const search = (turn: number): Promise<void> =>
    call('search_processes', { query: queries[turn % queries.length] });
  const get = (turn: number): Promise<void> =>
    call('get_process', { name: names[(turn * 7919) % names.length] });
  const warm = async (work: typeof get): Promise<string> => {
    const times = (await measureEachInput(new Array(2 * CALLS).keys(), work)).slice(CALLS);
    return [0.5, 0.95].map((share) => roundFigure(getPercentile(times, share))).join(' / ');
  };
  return {
    'first search': roundFigure(await measureMilliseconds(() => search(0))),
    'get p50 / p95': await warm(get),
    'search p50 / p95': await warm(search),
  };
}

export function replicateCorpus(corpus: string, size: number): Record<string, string> {
  const originals = readdirSync(corpus, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.md'))
    .map((file) => ({ file, text: readFileSync(path.join(corpus, file), 'utf8') }));
  const copies = Array.from({ length: Math.ceil(size / originals.length) }, (_, copy) =>
    originals.map(({ file, text }): [string, string] => [`team-${copy}/${file}`, text]),
  );
  return Object.fromEntries(copies.flat().slice(0, size));
}
