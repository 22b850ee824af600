import * as z from 'zod';
import { defineTool } from './define-tool';
import { ErrorCode } from './errors';

const EventName = z.enum([
  'command_invoked',
  'command_completed',
  'command_failed',
  'project_created',
  'deploy_started',
]);
const Platform = z.enum(['mcp', 'cli']);
const Outcome = z.enum(['success', ...ErrorCode.options]);

export const AuditEvent = z.object({
  time: z.string(),
  event: EventName,
  caller: z.string(),
  callerName: z.string().optional(),
  tool: z.string(),
  internal: z.boolean().optional(),
  platform: Platform,
  outcome: Outcome.optional(),
  durationMs: z.number().optional(),
  traceId: z.string(),
});
export type AuditEvent = z.infer<typeof AuditEvent>;

export const readAudit = defineTool({
  service: 'gateway',
  name: 'read_audit',
  command: 'audit',
  description: 'See who called which tool, and the outcome. Returns the latest events and per-tool usage.',
  effect: 'read',
  timeoutClass: 'repository',
  input: z.object({
    since: z.string().default('7d').describe('An ISO time, or an age: "30m", "12h", "7d".'),
    until: z.string().optional().describe('Same format as since.'),
    caller: z.string().optional().describe('An id or a name.'),
    tool: z.string().optional().describe('`*` matches any text.'),
    event: EventName.optional().describe('Filter.'),
    outcome: z.string().optional().describe('"success", "failed" or a code.'),
    platform: Platform.optional().describe('Filter.'),
    traceId: z.string().optional().describe('Filter by trace.'),
    limit: z.int().min(0).max(10_000).default(20).describe('Maximum events.'),
  }),
  output: z.object({
    events: z.array(AuditEvent).describe('The latest matching events, oldest first.'),
    total: z.int().describe('The number of matching events.'),
    tools: z.array(
      z.object({
        tool: z.string(),
        calls: z.int(),
        failed: z.int(),
        callers: z.int(),
        meanMs: z.number(),
      }),
    ),
    message: z.string().optional(),
  }),
});
