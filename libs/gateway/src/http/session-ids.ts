import { createHash, randomUUID } from 'node:crypto';
import type { Caller } from '@groundwork/calls';
import { tryParseJson } from '@groundwork/json';
import * as z from 'zod';

const Session = z.object({
  elicitation: z.object({ form: z.object({}).optional(), url: z.object({}).optional() }).optional(),
});
const Initialize = z.object({ params: z.object({ capabilities: Session }) });

/**
 * A 2025-era client declares its capabilities only once, in `initialize`. The session id encodes them and is bound to
 * `caller`, so that any replica can read them without storing state.
 */
export function issueSessionId(caller: Caller, initialize: unknown): string {
  const session = { nonce: randomUUID(), ...Initialize.safeParse(initialize).data?.params.capabilities };
  const claims = Buffer.from(JSON.stringify(session)).toString('base64url');
  return `${claims}.${hashClaimsWithCaller(caller, claims)}`;
}

/** Returns undefined if `id` was not issued to `caller`. */
export function readSessionId(caller: Caller, id: string | undefined): z.infer<typeof Session> | undefined {
  const [claims = ''] = id?.split('.') ?? [];
  if (id !== `${claims}.${hashClaimsWithCaller(caller, claims)}`) return undefined;
  return Session.safeParse(tryParseJson(Buffer.from(claims, 'base64url').toString())).data;
}

/**
 * The hash has no secret key, so replicas need no shared secret. A session id is never a credential: a forged id holds
 * only the caller's claims about their own client, and no id is valid for two callers.
 */
function hashClaimsWithCaller(caller: Caller, claims: string): string {
  return createHash('sha256').update(`${claims}\n${caller.id}`).digest('base64url');
}
