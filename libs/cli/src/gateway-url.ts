import { GroundworkError } from '@groundwork/contracts';

export function parseGatewayUrl(rawUrl: string): URL {
  const url = URL.canParse(rawUrl) ? new URL(rawUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new GroundworkError({
      code: 'VALIDATION_ERROR',
      message: 'The gateway URL must be an http or https URL with no user name or password.',
      suggestion: 'For example http://127.0.0.1:8080/mcp',
    });
  }
  if (url.pathname === '/') url.pathname = '/mcp';
  return url;
}
