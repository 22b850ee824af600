import { type ErrorCode, GroundworkError } from '@groundwork/contracts';
import { maskSecrets } from '@groundwork/secrets';
import type { Endpoint } from './endpoint';

const MAX_QUOTE_LENGTH = 300;

/**
 * The error has no `cause`, because a client library's error contains the request and would leak the prompt
 * into logs.
 */
export function createModelError(
  endpoint: Endpoint,
  status: number | undefined,
  providerMessage: string,
): GroundworkError {
  const [code, suggestion] = classifyStatus(status, endpoint);
  const summary = status === undefined ? 'could not be reached' : `answered with status ${status}`;
  const withoutKey =
    endpoint.key === undefined ? providerMessage : providerMessage.replaceAll(endpoint.key, '[key]');
  // An authentication error may quote a part of the key.
  const quote = code === 'AUTH_FAILED' ? '' : maskSecrets(withoutKey).slice(0, MAX_QUOTE_LENGTH);
  return new GroundworkError({
    code,
    message: `The model ${endpoint.name} ${summary}${quote ? `: ${quote}` : '.'}`,
    suggestion,
  });
}

function classifyStatus(status: number | undefined, { keyVariable }: Endpoint): [ErrorCode, string] {
  if (status === undefined) return ['SERVICE_UNAVAILABLE', 'Check model.url, the network and HTTPS_PROXY.'];
  if (status === 401 || status === 403) return ['AUTH_FAILED', `Check ${keyVariable}.`];
  if (status === 402 || status === 429)
    return ['RATE_LIMITED', "Try again later, or check your plan's quota."];
  if (status >= 500) return ['SERVICE_UNAVAILABLE', 'Try again later.'];
  if (status >= 300 && status < 400)
    return ['UPSTREAM_FAILED', 'Redirects are not followed. Set model.url to the final URL.'];
  return ['UPSTREAM_FAILED', 'Check model.name and model.url in config.yaml.'];
}
