import { type Bus, BusClient } from '@groundwork/bus';
import { CallPipeline, createRequestContext, LOCAL_USER, unwrapEnvelope } from '@groundwork/calls';
import { loadServiceSettings } from '@groundwork/config';
import { createUpstreamClient, hostInProcess } from '@groundwork/host';
import manifest from '@groundwork/process-docs/contract';
import { searchProcesses } from '@groundwork/process-docs/contract';
import ProcessDocsModule from '@groundwork/process-docs/server';
import { createLogger } from '@groundwork/telemetry';
import { createTempDirectory } from '@groundwork/testing';
import { computeQuality, getAnswerRank, type LabelledQuery, readAnswerableQueries } from './labelled-queries';
import { createTunedMiniSearch } from './tuned-minisearch';

interface Inputs {
  /** A directory of markdown. */
  readonly corpus: string;
  /** A file whose lines are `{"query", "relevant": [paths], "kind"}`. */
  readonly queries: string;
}

/** Prints top-5 and MRR@10 for `search_processes` beside tuned MiniSearch. It needs a build. */
export async function benchSearchQuality({ corpus, queries: file }: Inputs): Promise<void> {
  const queries = readAnswerableQueries(file);
  const miniSearch = createTunedMiniSearch(corpus);
  const ours = await groundworkRanks(corpus, queries);
  const theirs = queries.map((query) => getAnswerRank(query, miniSearch(query.query)));

  const row = (isCounted: (query: LabelledQuery) => boolean): object => {
    const figures = (ranks: number[]): string => {
      const { top5, mrr10 } = computeQuality(
        queries.flatMap((query, at) => (isCounted(query) ? (ranks[at] ?? []) : [])),
      );
      return `${top5.toFixed(3)} / ${mrr10.toFixed(3)}`;
    };
    return {
      queries: queries.filter(isCounted).length,
      Groundwork: figures(ours),
      'MiniSearch, tuned': figures(theirs),
    };
  };
  const byKind = queries.map(({ kind }): [string, object] => [kind, row((query) => query.kind === kind)]);
  console.log(`Search quality on ${corpus}: top-5 / MRR@10`);
  console.table({ ...Object.fromEntries(byKind), 'all kinds': row(() => true) });
  for (const { query } of queries.filter((_, at) => ours[at] === undefined || ours[at] > 5)) {
    console.log(`Not in Groundwork's first five: ${query}`);
  }
}

async function groundworkRanks(corpus: string, queries: readonly LabelledQuery[]): Promise<number[]> {
  const settings = await loadServiceSettings(
    manifest,
    {},
    { GROUNDWORK_HOME: createTempDirectory(), PROCESS_DIR: corpus },
  );
  const log = createLogger('warn');
  const toService: Bus = {
    send: (...call) => service.send(...call),
    ping: () => service.ping(),
    close: () => service.close(),
  };
  const client = new BusClient(new CallPipeline(log), toService, settings.limits);
  const upstreams = createUpstreamClient(client.pipeline, toService, settings, log);
  const service = await hostInProcess(ProcessDocsModule, { settings, log, client, upstreams });
  try {
    const ranks: number[] = [];
    for (const labelled of queries) {
      const request = { origin: createRequestContext(LOCAL_USER, 'cli') };
      const { results } = unwrapEnvelope(
        await client.call(searchProcesses, { query: labelled.query }, request),
      );
      const paths = results.map((result) => result.path);
      ranks.push(getAnswerRank(labelled, paths));
    }
    return ranks;
  } finally {
    await service.close();
  }
}
