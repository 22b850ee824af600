import { EnvHttpProxyAgent, fetch } from 'undici';
import { trustSystemCertificates } from './system-certificates';

const LOOPBACK = 'localhost,127.0.0.1,[::1]';

let dispatcher: EnvHttpProxyAgent | undefined;

/** A `fetch` that honours HTTP_PROXY, HTTPS_PROXY and NO_PROXY, unlike Node's default. The caller sets the timeout. */
export function fetchWithProxy(url: string | URL, init: RequestInit = {}): Promise<Response> {
  if (/^https:/i.test(String(url))) trustSystemCertificates();
  const noProxyHosts = process.env.no_proxy ?? process.env.NO_PROXY ?? '';
  dispatcher ??= new EnvHttpProxyAgent({
    noProxy: noProxyHosts.trim() === '*' ? '*' : `${noProxyHosts},${LOOPBACK}`,
    headersTimeout: 0,
    bodyTimeout: 0,
  });
  return fetch(url, { ...init, dispatcher });
}
