import path from 'node:path';
import { findSecrets } from '@groundwork/secrets';
import type { ServerDefinition } from '@groundwork/upstreams/core';

/** Masking a value such as "1" or "debug" would garble every message that contains it. */
const MIN_UNNAMED_SECRET_LENGTH = 8;
const MIN_SECRET_LENGTH = 3;

export function isCredential(name: string): boolean {
  return /(^|[_-])(token|(api)?key|secret|password|pat)$/i.test(name);
}

/** Errs on the side of masking: any long value that the server is given counts, unless it is a path. */
export function collectSecrets(
  transportConfig: ServerDefinition['transport'],
  variables: Iterable<[string, string]>,
): string[] {
  const configuredValues =
    transportConfig.type === 'stdio'
      ? Object.entries(transportConfig.env)
      : [...Object.entries(transportConfig.headers), ...(URL.parse(transportConfig.url)?.searchParams ?? [])];
  const wholeValues = [...configuredValues, ...variables]
    .filter(
      ([name, value]) =>
        isCredential(name) || (value.length >= MIN_UNNAMED_SECRET_LENGTH && !path.isAbsolute(value)),
    )
    .flatMap(([, value]) => [value, value.replace(/^(Bearer|Basic|Token) +/i, '')]);
  const embeddedSecrets = [
    transportConfig.type === 'stdio' ? transportConfig.args.join(' ') : transportConfig.url,
    ...configuredValues.map(([, value]) => value),
  ].flatMap((text) => findSecrets(text).map(({ start, end }) => text.slice(start, end)));
  return [...new Set([...wholeValues, ...embeddedSecrets])].filter(
    (secret) => secret.length >= MIN_SECRET_LENGTH,
  );
}
