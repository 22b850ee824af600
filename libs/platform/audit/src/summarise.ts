import {
  AuditEvent,
  ErrorCode,
  GroundworkError,
  type Input,
  type Output,
  type readAudit,
} from '@groundwork/contracts';
import { tryParseJson } from '@groundwork/json';
import { formatDidYouMean, matchesPattern } from '@groundwork/text';
import * as z from 'zod';
import { type AuditStorage, DAY_MS, FORMAT_VERSION } from './audit-storage';

type AuditQuery = Input<typeof readAudit>;
type Summary = Output<typeof readAudit>;

const StoredEvent = AuditEvent.extend({ v: z.literal(FORMAT_VERSION) });
const IsoTime = z.union([z.iso.date(), z.iso.datetime({ offset: true, local: true })]);
const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };

interface ToolUsage {
  calls: number;
  failed: number;
  totalMs: number;
  readonly callers: Set<string>;
}

/** Reads the audit log in one pass, and holds only the latest events and the usage counters of each tool. */
export async function summariseEvents(
  storage: AuditStorage,
  query: AuditQuery,
  signal: AbortSignal,
): Promise<Summary> {
  const since = parseTime('since', query.since);
  const matchesQuery = createEventFilter(query, since);
  const usageByTool = new Map<string, ToolUsage>();
  let latestEvents: AuditEvent[] = [];
  let total = 0;
  let unreadableCount = 0;
  for await (const line of storage.read(since)) {
    signal.throwIfAborted();
    if (line === '') continue;
    const event = StoredEvent.safeParse(tryParseJson(line)).data;
    if (!event) unreadableCount++;
    if (!event || !matchesQuery(event)) continue;
    total++;
    if (!event.internal || query.tool !== undefined) addToUsage(usageByTool, event);
    if (latestEvents.push(event) > 2 * query.limit + 1000)
      latestEvents = getLatestEvents(latestEvents, query.limit);
  }
  const notes = [
    ...(total === 0 ? [`No event matches since ${since.toISOString()}.`] : []),
    ...(unreadableCount > 0
      ? [`Lines that are corrupt, or from a later version, were omitted: ${unreadableCount}.`]
      : []),
  ];
  return {
    events: getLatestEvents(latestEvents, query.limit),
    total,
    tools: [...usageByTool]
      .map(([tool, { calls, failed, callers, totalMs }]) => ({
        tool,
        calls,
        failed,
        callers: callers.size,
        meanMs: Math.round((totalMs / calls) * 10) / 10,
      }))
      .sort((a, b) => b.calls - a.calls),
    ...(notes.length > 0 && { message: notes.join(' ') }),
  };
}

function createEventFilter(query: AuditQuery, since: Date): (event: AuditEvent) => boolean {
  const { tool = '*', caller, until } = query;
  const outcomes = query.outcome === undefined ? undefined : parseOutcomes(query.outcome);
  const from = since.toISOString();
  const to = until === undefined ? undefined : parseTime('until', until).toISOString();
  const exactFields = (['event', 'platform', 'traceId'] as const).filter(
    (field) => query[field] !== undefined,
  );
  const equalsIgnoreCase = (input: string, stored?: string): boolean =>
    input.toLowerCase() === stored?.toLowerCase();
  return (event) =>
    event.time >= from &&
    (to === undefined || event.time < to) &&
    exactFields.every((field) => event[field] === query[field]) &&
    matchesPattern(tool, event.tool) &&
    (outcomes === undefined || outcomes.includes(event.outcome)) &&
    (caller === undefined || caller === event.caller || equalsIgnoreCase(caller, event.callerName));
}

function parseOutcomes(input: string): readonly AuditEvent['outcome'][] {
  const requested = input.trim().toLowerCase();
  if (requested === 'failed') return ErrorCode.options;
  const outcome = (['success', ...ErrorCode.options] as const).find(
    (option) => option.toLowerCase() === requested,
  );
  if (outcome) return [outcome];
  const names = ['success', 'failed', ...ErrorCode.options];
  throw new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: `outcome "${input.slice(0, 128)}" is not a known outcome.${formatDidYouMean(requested.slice(0, 128), names)}`,
    suggestion: `Give one of these: ${names.join(', ')}.`,
  });
}

function addToUsage(
  usageByTool: Map<string, ToolUsage>,
  { tool, outcome, caller, durationMs = 0 }: AuditEvent,
): void {
  if (outcome === undefined) return;
  const usage = usageByTool.get(tool) ?? { calls: 0, failed: 0, totalMs: 0, callers: new Set() };
  usageByTool.set(tool, usage);
  usage.calls++;
  usage.totalMs += durationMs;
  usage.callers.add(caller);
  if (outcome !== 'success') usage.failed++;
}

function getLatestEvents(events: AuditEvent[], count: number): AuditEvent[] {
  events.sort((a, b) => Number(a.time > b.time) - Number(a.time < b.time));
  return events.slice(Math.max(0, events.length - count));
}

function parseTime(field: string, input: string): Date {
  const text = input.trim();
  const [, unitMs] = Object.entries(UNIT_MS).find(([unit]) => text.endsWith(unit)) ?? [];
  if (unitMs && /^\d+ ?\w$/.test(text)) return new Date(Math.max(0, Date.now() - parseInt(text) * unitMs));
  if (IsoTime.safeParse(text).success) return new Date(text);
  throw new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: `${field} "${text.slice(0, 128)}" is neither an ISO 8601 time nor a duration.`,
    suggestion: 'Write it as "2027-01-31", "2027-01-31T09:00:00Z", "12h" or "7d".',
  });
}
