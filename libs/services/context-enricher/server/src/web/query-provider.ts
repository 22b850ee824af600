import { type ErrorCode, GroundworkError } from '@groundwork/contracts';
import { getRootMessage } from '@groundwork/errors';
import { tryParseJson } from '@groundwork/json';
import { fetchWithProxy } from '@groundwork/network';
import type * as z from 'zod';
import { isOnThisMachine } from '../external/addresses';

const MAX_RESPONSE_BYTES = 8_000_000;

interface ProviderRequest<Reply> {
  readonly provider: string;
  readonly url: URL;
  readonly key?: {
    readonly variable: string;
    readonly value: string;
    readonly header: string;
    readonly scheme?: string;
  };
  /** Sent as the JSON body of a POST request. */
  readonly body?: object;
  readonly reply: z.ZodType<Reply>;
  /** Maps the HTTP statuses with a provider-specific meaning to an error code and a suggestion. */
  readonly statuses?: Readonly<Record<number, readonly [ErrorCode, string]>>;
}

/** An error never quotes the provider's response, which may contain the API key. */
export async function queryProvider<Reply>(
  request: ProviderRequest<Reply>,
  signal: AbortSignal,
): Promise<Reply> {
  const { provider, url, key, body, reply } = request;
  const createError = (code: ErrorCode, reason: string, suggestion: string): GroundworkError =>
    new GroundworkError({ code, message: `${provider} ${reason}.`, suggestion });
  if (key && !/^[!-~]+$/.test(key.value))
    throw createError(
      'NOT_CONFIGURED',
      'has a key with spaces or unusual characters',
      `Correct ${key.variable}.`,
    );
  if (url.username || url.password)
    throw createError(
      'NOT_CONFIGURED',
      'has a user name in its address',
      'Remove the user name and password from the provider URL.',
    );
  if (key && url.protocol !== 'https:' && !isOnThisMachine(url.href))
    throw createError('NOT_CONFIGURED', 'would get its key unencrypted', 'Use an https provider URL.');

  let response: Response;
  let text: string | undefined;
  try {
    response = await fetchWithProxy(url, {
      method: body ? 'POST' : 'GET',
      headers: {
        accept: 'application/json',
        ...(body && { 'content-type': 'application/json' }),
        ...(key && { [key.header]: `${key.scheme ?? ''}${key.value}` }),
      },
      body: body && JSON.stringify(body),
      // Following a redirect would send the key and the query to another host.
      redirect: 'manual',
      signal,
    });
    text = await readBody(response);
  } catch (error) {
    throw createError(
      'SERVICE_UNAVAILABLE',
      `cannot be reached at ${url.host}: ${getRootMessage(error)}`,
      'Check the provider URL, the network and HTTPS_PROXY.',
    );
  }
  if (!response.ok) {
    const [code, suggestion] = request.statuses?.[response.status] ?? describeStatus(response, key?.variable);
    throw createError(code, `answered with status ${response.status}`, suggestion);
  }
  const parsed = reply.safeParse(tryParseJson(text ?? ''));
  if (parsed.success) return parsed.data;
  throw createError('UPSTREAM_FAILED', 'did not answer with search results', 'Check the provider URL.');
}

function describeStatus(
  { status, headers }: Response,
  variable = 'web.url in config.yaml',
): [ErrorCode, string] {
  const retryAfterSeconds = Number(headers.get('retry-after'));
  if (status === 401 || status === 403) return ['AUTH_FAILED', `Check ${variable}.`];
  if (status === 402 || status === 429)
    return [
      'RATE_LIMITED',
      `Try again ${retryAfterSeconds > 0 ? `in ${retryAfterSeconds} s` : 'later'}, or check your plan's quota.`,
    ];
  if (status < 400)
    return ['UPSTREAM_FAILED', 'Redirects are not followed. Set the provider URL to the redirect target.'];
  return status >= 500
    ? ['SERVICE_UNAVAILABLE', 'Try again later.']
    : ['UPSTREAM_FAILED', 'Check the provider URL and the query.'];
}

/** Returns undefined if the body exceeds `MAX_RESPONSE_BYTES`. */
async function readBody({ body }: Response): Promise<string | undefined> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    if ((bytes += chunk.length) > MAX_RESPONSE_BYTES) return undefined;
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
