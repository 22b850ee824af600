import type * as z from 'zod';
import { formatDidYouMean } from './did-you-mean';

const MAX_REPORTED_KEYS = 5;

/** A zod error map for the issues whose default message suggests no fix. Each message follows the field's name. */
export function formatZodIssue(issue: z.core.$ZodRawIssue): string | undefined {
  const definition = issue.inst && '_zod' in issue.inst ? issue.inst._zod.def : {};
  const validKeys = 'shape' in definition ? Object.keys(definition.shape as z.ZodRawShape) : [];
  switch (issue.code) {
    case 'unrecognized_keys':
      return issue.keys
        .slice(0, MAX_REPORTED_KEYS)
        .map((key) => `there is no "${key.slice(0, 80)}".${formatKeyHint(key, validKeys)}`)
        .join(' And ');
    case 'invalid_type':
      if (issue.input === undefined) return 'it is missing.';
      if (issue.expected === 'boolean') return 'it must be true or false.';
      return validKeys.length > 0
        ? `it must be an object, with keys from: ${validKeys.join(', ')}.`
        : undefined;
    case 'invalid_format':
      return issue.format === 'url' ? 'it must be a whole URL, such as https://example.com.' : undefined;
    default:
      return undefined;
  }
}

function formatKeyHint(key: string, validKeys: readonly string[]): string {
  const [outerKey = '', innerKey] = key.split('.', 2);
  if (innerKey !== undefined && validKeys.includes(outerKey))
    return ` Put "${innerKey.slice(0, 80)}" inside "${outerKey}".`;
  return (
    formatDidYouMean(key, validKeys) || (validKeys.length > 0 ? ` There are: ${validKeys.join(', ')}.` : '')
  );
}
