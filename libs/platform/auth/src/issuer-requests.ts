import { GroundworkError, isPrivateChannel } from '@groundwork/contracts';
import { getRootMessage } from '@groundwork/errors';
import { fetchWithProxy } from '@groundwork/network';
import type * as z from 'zod';

export const ISSUER_TIMEOUT_MS = 10_000;

/** Redirects are not followed, because that would send a credential to another URL. */
export async function fetchFromIssuer(url: string | URL, init: RequestInit = {}): Promise<Response> {
  try {
    if (!isPrivateChannel(url)) throw new Error('its address is not https');
    const response = await fetchWithProxy(url, {
      ...init,
      redirect: 'manual',
      signal: AbortSignal.timeout(ISSUER_TIMEOUT_MS),
    });
    // The SDK parses an OAuth error only from an instance of Node's global Response class.
    return new Response(response.body && (await response.arrayBuffer()), response);
  } catch (error) {
    throw createUnreachableError(url, getRootMessage(error));
  }
}

export async function readFromIssuer<Value>(url: string, schema: z.ZodType<Value>): Promise<Value> {
  const response = await fetchFromIssuer(url, { headers: { accept: 'application/json' } });
  const parsed = schema.safeParse(await response.json().catch(() => undefined));
  if (response.ok && parsed.success) return parsed.data;
  throw createUnreachableError(
    url,
    response.ok ? 'its response is not valid OpenID Connect metadata' : `HTTP ${response.status}`,
  );
}

export function discoverIssuer<Value>(url: string, schema: z.ZodType<Value>): Promise<Value> {
  return readFromIssuer(`${url.replace(/\/$/, '')}/.well-known/openid-configuration`, schema);
}

export function createUnreachableError(url: string | URL, cause: string): GroundworkError {
  return new GroundworkError({
    code: 'SERVICE_UNAVAILABLE',
    message: `The identity provider cannot be reached at ${String(url)}: ${cause}.`,
    suggestion: 'Try again shortly. If it persists, check that address and the network.',
  });
}
