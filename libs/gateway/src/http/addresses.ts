import type { IncomingHttpHeaders } from 'node:http';
import type { Settings } from '@groundwork/config';
import { LOOPBACK_HOSTS } from '@groundwork/contracts';
import { HttpError } from './http-error';

/** The host names and origins under which clients may address the gateway. */
export class GatewayAddresses {
  private readonly publicUrl: URL | undefined;
  /** RESOURCE_IDENTIFIER, if it is an HTTP or HTTPS URL. */
  private readonly resource: URL | undefined;
  private readonly hostnames: ReadonlySet<string>;
  private readonly origins: ReadonlySet<string>;

  constructor(listenUrl: URL, { http, signIn }: Settings) {
    this.publicUrl = parseHttpUrl(http.publicUrl);
    this.resource = parseHttpUrl(signIn?.resourceIdentifier);
    const urls = [
      listenUrl,
      ...LOOPBACK_HOSTS.map((name) => new URL(`http://${name}:${listenUrl.port}`)),
      ...[this.publicUrl, this.resource].filter((url) => url !== undefined),
    ];
    // Host may have any port: a tunnel or container may remap it, and DNS rebinding needs a foreign host name.
    this.hostnames = new Set(urls.map((url) => url.hostname));
    this.origins = new Set(urls.map((url) => url.origin));
  }

  /** Rejects a foreign Host or Origin header, which blocks cross-origin requests and DNS rebinding. */
  checkHeaders({ host, origin }: IncomingHttpHeaders): void {
    if (!this.hostnames.has(parseHostname(host))) throw createForeignHeaderError('Host');
    if (origin !== undefined && !this.origins.has(origin)) throw createForeignHeaderError('Origin');
  }

  /** Returns the URL of the MCP endpoint as the client sees it. The headers must have passed `checkHeaders`. */
  getEndpointUrl({ host = '' }: IncomingHttpHeaders): URL {
    const configuredUrl =
      this.publicUrl ?? (this.resource?.host === host.toLowerCase() ? this.resource : undefined);
    return new URL(
      configuredUrl && configuredUrl.pathname !== '/' ? configuredUrl.pathname : '/mcp',
      configuredUrl ?? `http://${host}`,
    );
  }
}

export function parseHostname(host = ''): string {
  return host.replace(/:\d+$/, '').toLowerCase();
}

export function parseHttpUrl(text = ''): URL | undefined {
  const url = URL.parse(text);
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

function createForeignHeaderError(header: string): HttpError {
  return new HttpError(403, {
    code: 'FORBIDDEN',
    message: `The ${header} header does not name this gateway.`,
    suggestion: 'If that is the address that clients use, set it as GROUNDWORK_PUBLIC_URL on the gateway.',
  });
}
