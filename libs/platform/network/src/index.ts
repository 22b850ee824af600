export { fetchWithProxy } from './proxied-fetch';
export { trustSystemCertificates } from './system-certificates';
