import { type ElicitationRequest, Progress, RequestContext } from '@groundwork/calls';
import { ErrorPayload } from '@groundwork/contracts';
import type { Tool } from '@modelcontextprotocol/server';
import * as z from 'zod';

// docs/bus.md describes this protocol. A change that an older peer cannot read needs a new version here.
const SUBJECT_PREFIX = 'groundwork.v1';

export const getCallSubject = (service: string, name: string): string =>
  `${SUBJECT_PREFIX}.call.${service}.${name}`;

/** Every replica of `service` subscribes to this subject. The body is the reply subject of the call to cancel. */
export const getCancelSubject = (service: string): string => `${SUBJECT_PREFIX}.cancel.${service}`;

export const getAnnounceSubject = (service: string): string => `${SUBJECT_PREFIX}.announce.${service}`;
export const DISCOVERY_SUBJECT = `${SUBJECT_PREFIX}.roll-call`;
export const ANNOUNCE_INTERVAL_MS = 5000;

/** The subject on which gateway replicas exchange their clients' session events. */
export const GATEWAYS_SUBJECT = `${SUBJECT_PREFIX}.gateways`;

/** Reply subjects are prefixed with the recipient's `name`, so that NATS permissions can exclude other processes. */
export const getInboxPrefix = (name: string): string => `_INBOX.${name}`;

/** Each process publishes audit events to a subject with its own name. */
export const getAuditSubject = (writer: string): string => `${SUBJECT_PREFIX}.audit.${writer}`;

/** NATS does not report a replica's crash, so a replica sends heartbeats at this interval while it handles a call. */
export const HEARTBEAT_INTERVAL_MS = 500;
export const HEARTBEAT_TIMEOUT_MS = 2500;

export const WireRequest = z.object({
  input: z.unknown(),
  origin: RequestContext,
  timeoutMs: z.number().positive(),
  canAsk: z.boolean().optional(),
});
export type WireRequest = z.infer<typeof WireRequest>;

const ElicitationRequestSchema = z.union([
  z.object({ mode: z.literal('url'), message: z.string(), url: z.url() }),
  z.object({
    mode: z.literal('form').optional(),
    message: z.string(),
    requestedSchema: z.object({
      type: z.literal('object'),
      properties: z.record(z.string(), z.object({ type: z.string() })),
    }),
  }),
]);

export const WireReply = z.discriminatedUnion('type', [
  z.object({ type: z.literal('alive') }),
  /** Requests the remaining chunks of a request on `subject`, so that they all reach the same replica. */
  z.object({ type: z.literal('continue'), subject: z.string() }),
  Progress.extend({ type: z.literal('progress') }),
  z.object({
    type: z.literal('question'),
    question: z.custom<ElicitationRequest>(
      (question) => ElicitationRequestSchema.safeParse(question).success,
    ),
    /** The subject to which the caller sends each `WireElicitationReply`. */
    subject: z.string(),
  }),
  z.object({ type: z.literal('result'), data: z.unknown() }),
  z.object({ type: z.literal('error'), error: ErrorPayload }),
]);
export type WireReply = z.infer<typeof WireReply>;

const ElicitationResultSchema = z.object({
  action: z.enum(['accept', 'decline', 'cancel']),
  content: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]))
    .optional(),
});

export const WireElicitationReply = z.discriminatedUnion('type', [
  /** The caller's heartbeat. It is needed because the call's timeout is paused during an elicitation. */
  z.object({ type: z.literal('alive') }),
  /** `answer` is absent if the client does not support the elicitation. */
  z.object({ type: z.literal('answer'), answer: ElicitationResultSchema.optional() }),
]);
export type WireElicitationReply = z.infer<typeof WireElicitationReply>;

const ObjectSchema = z.object({ type: z.literal('object') });

const AnnouncedTool = z.object({
  name: z.string().regex(/^[a-z][\w-]{0,63}$/i),
  title: z.string().optional(),
  description: z.string().optional(),
  inputSchema: z.custom<Tool['inputSchema']>(
    (schema) => ObjectSchema.safeParse(schema).success,
    'It must be a JSON Schema of type object',
  ),
  annotations: z
    .object({
      readOnlyHint: z.boolean(),
      destructiveHint: z.boolean(),
      idempotentHint: z.boolean(),
      openWorldHint: z.boolean(),
    })
    .partial()
    .optional(),
});
export type AnnouncedTool = z.infer<typeof AnnouncedTool>;

export const Announcement = z.object({
  replica: z.string().min(1).max(200),
  version: z.string().max(100).optional(),
  instructions: z.string().optional(),
  tools: z.array(AnnouncedTool).optional(),
  leaving: z.boolean().optional(),
});
export type Announcement = z.infer<typeof Announcement>;
