import * as z from 'zod';

/** At most a day, which is well below the 24 days at which timers overflow. */
export const Seconds = z.number().positive().max(86_400);

/** A list of strings, or a single string in place of a one-item list. */
export const OneOrMany = z.union([z.string().transform((item) => [item]), z.array(z.string())]);

export const HttpUrl = z.url({ protocol: /^https?$/ });

/** Converts a bare host name to its https URL. */
export const HostAsUrl = z.string().transform((host) => (host.includes('://') ? host : `https://${host}`));

export const LOOPBACK_HOSTS = ['localhost', '127.0.0.1', '[::1]'];

/** Whether credentials may be exchanged with `url`: it is https, or http on loopback. */
export function isPrivateChannel(url: string | URL): boolean {
  const parsed = URL.parse(String(url));
  return (
    parsed?.protocol === 'https:' ||
    (parsed?.protocol === 'http:' && LOOPBACK_HOSTS.includes(parsed.hostname))
  );
}
