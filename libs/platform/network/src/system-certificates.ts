import { getCACertificates, setDefaultCACertificates } from 'node:tls';

let isTrusted = false;

/**
 * Adds the operating system's CAs to Node's, unless NODE_USE_SYSTEM_CA is 0. Parsing them takes tens of
 * milliseconds, so call this before a TLS connection and not at start-up.
 */
export function trustSystemCertificates(): void {
  if (isTrusted || process.env.NODE_USE_SYSTEM_CA === '0') return;
  isTrusted = true;
  setDefaultCACertificates([...getCACertificates('default'), ...getCACertificates('system')]);
}
