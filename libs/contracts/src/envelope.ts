import * as z from 'zod';
import { ErrorPayload } from './errors';
import { VERSION } from './version';

const Meta = z.object({ duration_ms: z.number(), version: z.string() });
type Meta = z.infer<typeof Meta>;

export type Envelope<Data = unknown> =
  { success: true; data: Data; meta: Meta } | { success: false; error: ErrorPayload; meta: Meta };

/** For reading an envelope that came from another process. */
export const Envelope: z.ZodType<Envelope> = z.discriminatedUnion('success', [
  z.object({ success: z.literal(true), data: z.unknown(), meta: Meta }),
  z.object({ success: z.literal(false), error: ErrorPayload, meta: Meta }),
]);

/** `started` is a reading of `performance.now()`. */
export function createMeta(started: number): Meta {
  return { duration_ms: Math.round((performance.now() - started) * 100) / 100, version: VERSION };
}

/** One plain object and not a union, because strict MCP clients reject `anyOf` at the root of a schema. */
export function createEnvelopeSchema(data: z.ZodType): z.ZodObject {
  return z.object({
    success: z.boolean(),
    data: data.optional(),
    error: ErrorPayload.optional(),
    meta: Meta,
  });
}
