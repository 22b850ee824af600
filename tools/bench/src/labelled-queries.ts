import { readFileSync } from 'node:fs';
import * as z from 'zod';

const LabelledQuery = z.object({
  query: z.string(),
  /** Paths in the corpus. Any of them is a right answer, and none means that the corpus has no answer. */
  relevant: z.array(z.string()),
  kind: z.string().default('other'),
});
export type LabelledQuery = z.infer<typeof LabelledQuery>;

export interface Quality {
  /** The share of queries with a right answer among the first five results. */
  readonly top5: number;
  /** The mean of 1 / the rank of the first right answer, counting 0 past the tenth. */
  readonly mrr10: number;
}

/** Reads a file with one JSON object a line. */
export function readQueries(file: string): LabelledQuery[] {
  return readFileSync(file, 'utf8')
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => LabelledQuery.parse(JSON.parse(line)));
}

export function readAnswerableQueries(file: string): LabelledQuery[] {
  return readQueries(file).filter(({ relevant }) => relevant.length > 0);
}

/** From 1, or Infinity when no result is right. */
export function getAnswerRank({ relevant }: LabelledQuery, paths: readonly string[]): number {
  return paths.findIndex((path) => relevant.includes(path)) + 1 || Infinity;
}

export function computeQuality(ranks: readonly number[]): Quality {
  const mean = (value: (rank: number) => number): number =>
    ranks.reduce((sum, rank) => sum + value(rank), 0) / ranks.length;
  return { top5: mean((rank) => Number(rank <= 5)), mrr10: mean((rank) => (rank <= 10 ? 1 / rank : 0)) };
}
