import { Caller } from '@groundwork/calls';
import * as z from 'zod';

const BaseEvent = z.object({ caller: Caller, session: z.string() });

/** An action of a 2025-era client on its session or on one of its earlier requests. */
export const SessionEvent = z.discriminatedUnion('kind', [
  BaseEvent.extend({ kind: z.literal('cancel'), id: z.unknown() }),
  BaseEvent.extend({ kind: z.literal('answer'), id: z.unknown(), result: z.unknown().optional() }),
  BaseEvent.extend({ kind: z.enum(['subscribe', 'unsubscribe']), uri: z.string() }),
  BaseEvent.extend({ kind: z.literal('end') }),
]);
export type SessionEvent = z.infer<typeof SessionEvent>;
