import { existsSync } from 'node:fs';
import path from 'node:path';
import { CliHarness, connectClient } from '@groundwork/testing';
import { computeQuality, getAnswerRank, type LabelledQuery, readQueries } from './labelled-queries';
import { callResearch, LONG_TIMEOUT } from './research-client';

export interface QuerySet {
  readonly tree: string;
  readonly queries: string;
}

interface Outcome extends LabelledQuery {
  readonly rank: number;
  readonly confidence: number;
}

const THRESHOLD = 0.6;

/** Prints how often `research` cites a right file, and how far its confidence can be trusted. */
export async function benchResearchQuality(sets: readonly QuerySet[]): Promise<void> {
  const outcomes = new Map<string, Outcome[]>();
  for (const set of sets) outcomes.set(path.parse(set.queries).name, await collectOutcomes(set));
  const all = [...outcomes.values()].flat();

  console.log(`Research through MCP. "Sure" is a confidence of ${THRESHOLD} or more.`);
  console.table(
    Object.fromEntries(
      [...outcomes, ['all', all] as const].map(([name, setOutcomes]) => [name, figures(setOutcomes)]),
    ),
  );
  for (const { query, relevant, rank, confidence } of all) {
    if (relevant.length > 0 && rank > 5) console.log(`Not in the first five, at ${confidence}: ${query}`);
    if (relevant.length === 0 && confidence >= THRESHOLD)
      console.log(`Unanswerable, at ${confidence}: ${query}`);
  }
}

async function collectOutcomes({ tree, queries }: QuerySet): Promise<Outcome[]> {
  const labelled = readQueries(queries);
  const absent = labelled
    .flatMap(({ relevant }) => relevant)
    .find((file) => !existsSync(path.join(tree, file)));
  if (absent !== undefined) throw new Error(`${queries} names ${absent}, which is not in ${tree}.`);

  const client = await connectClient(
    '2.x',
    new CliHarness({}, { GROUNDWORK_PROJECT: tree }).configure(LONG_TIMEOUT),
  );
  try {
    const outcomes: Outcome[] = [];
    for (const each of labelled) {
      const { evidence, confidence } = await callResearch(client, each.query, 10);
      const paths = evidence.map((cited) => cited.path ?? '');
      outcomes.push({ ...each, confidence, rank: getAnswerRank(each, paths) });
    }
    return outcomes;
  } finally {
    await client.close();
  }
}

function figures(outcomes: readonly Outcome[]): object {
  const isSure = ({ confidence }: Outcome): boolean => confidence >= THRESHOLD;
  const share = (among: readonly Outcome[], counts: (outcome: Outcome) => boolean): string =>
    `${among.filter(counts).length} / ${among.length}`;
  const answerable = outcomes.filter(({ relevant }) => relevant.length > 0);
  const unanswerable = outcomes.filter(({ relevant }) => relevant.length === 0);
  const { top5, mrr10 } = computeQuality(answerable.map(({ rank }) => rank));
  return {
    'top-5': top5.toFixed(3),
    'MRR@10': mrr10.toFixed(3),
    'sure and right': share(outcomes.filter(isSure), ({ rank }) => rank <= 5),
    'answerable, sure': share(answerable, isSure),
    'unanswerable, unsure': share(unanswerable, (outcome) => !isSure(outcome)),
  };
}
