import { GroundworkError, type TimeoutClass } from '@groundwork/contracts';
import type { Limits } from './config-schema';

const SIZE_LIMITS = {
  requestBytes: { subject: 'The request', unit: 'bytes', suggestion: 'Send less at a time' },
  resultBytes: { subject: 'The result', unit: 'bytes', suggestion: 'Ask for less at a time' },
  queryCharacters: { subject: 'The query', unit: 'characters', suggestion: 'Shorten it' },
  documentBytes: { subject: 'The document', unit: 'bytes', suggestion: 'Split it' },
  mcpFileBytes: { subject: 'The file', unit: 'bytes', suggestion: 'Make it smaller' },
  projectFiles: { subject: 'The directory', unit: 'files', suggestion: 'Name a smaller directory' },
} as const satisfies Partial<Record<keyof Limits, unknown>>;

type SizeLimit = keyof typeof SIZE_LIMITS;

export function createTooLargeError(limits: Limits, limit: SizeLimit): GroundworkError {
  const { subject, unit, suggestion } = SIZE_LIMITS[limit];
  return new GroundworkError({
    code: 'TOO_LARGE',
    message: `${subject} is over the limit of ${limits[limit].toLocaleString('en')} ${unit}.`,
    suggestion: `${suggestion}, or raise limits.${limit} in config.yaml.`,
  });
}

export function enforceLimit(limits: Limits, limit: SizeLimit, size: number): void {
  if (size > limits[limit]) throw createTooLargeError(limits, limit);
}

/** Returns the timeout of `timeoutClass`, and the key in config.yaml that sets it. */
export function getTimeoutSetting(
  limits: Limits,
  timeoutClass: TimeoutClass = 'query',
): { seconds: number; setting: string } {
  if (typeof timeoutClass === 'string')
    return { seconds: limits[`${timeoutClass}Seconds`], setting: `limits.${timeoutClass}Seconds` };
  const { limit, defaultSeconds } = timeoutClass;
  const values: Readonly<Partial<Record<string, number>>> = limits;
  return { seconds: values[limit] ?? defaultSeconds, setting: `limits.${limit}` };
}
