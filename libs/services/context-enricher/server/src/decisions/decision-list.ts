import type { listDecisions } from '@groundwork/context-enricher/contract';
import { GroundworkError, type Input, type Output } from '@groundwork/contracts';
import { decodeCursor, encodeCursor } from '@groundwork/text';
import type { DecisionGraph } from './decision-graph';
import { toMermaid } from './mermaid';
import { normalisePath } from './named-files';
import { parseStatus } from './status';

type Request = Pick<Input<typeof listDecisions>, 'status' | 'file' | 'mermaid' | 'cursor'>;

const PAGE_SIZE = 100;

export function buildDecisionList(
  graph: DecisionGraph,
  { status, file, mermaid, cursor }: Request,
): Output<typeof listDecisions> {
  const governing = file === undefined ? graph.records : [...graph.findGoverning(normalisePath(file)).keys()];
  const requestedStatus = status === undefined ? undefined : parseStatus(status);
  const records = governing.filter(
    (record) => requestedStatus === undefined || graph.getStatus(record) === requestedStatus,
  );
  const scope = ['decisions', requestedStatus, file, records[0]?.path];
  const startPath = cursor && decodeCursor(cursor, scope);
  const start = cursor ? records.findIndex(({ path }) => path === startPath) : 0;
  if (start < 0) {
    throw new GroundworkError({
      code: 'VALIDATION_ERROR',
      message: 'cursor was not returned by this list.',
      suggestion: 'List the decisions again from the start, without a cursor.',
    });
  }
  const statuses = [...new Set(governing.map((record) => graph.getStatus(record)))];
  const next = records[start + PAGE_SIZE];
  return {
    decisions: records.slice(start, start + PAGE_SIZE).map((record) => graph.describe(record)),
    total: records.length,
    nextCursor: next && encodeCursor(next.path, scope),
    mermaid: mermaid ? toMermaid(records.map((record) => graph.describe(record))) : undefined,
    message: records.length > 0 ? undefined : describeEmptyList(graph, statuses, file),
  };
}

function describeEmptyList({ records }: DecisionGraph, statuses: readonly string[], file = ''): string {
  if (records.length === 0)
    return 'No decision records were found. If they have an unusual form, name their directory with adrDirectory.';
  if (statuses.length === 0) return `No decision record names ${file}, or a directory that holds it.`;
  return `No decision record has the requested status. The existing statuses are: ${statuses.toSorted().join(', ')}.`;
}
