import { statSync } from 'node:fs';
import { createTooLargeError, type Limits } from '@groundwork/config';
import { GroundworkError, type HealthCheck } from '@groundwork/contracts';
import type { KeyPath } from '../mcp-files/syntax';

export function createEntryError(message: string, suggestion: string): GroundworkError {
  return new GroundworkError({ code: 'NOT_CONFIGURED', message, suggestion });
}

/** The file, with the line of the entry or of one of its fields. */
export function formatEntryLocation(
  { file, getLine }: { readonly file: string; readonly getLine?: (field: KeyPath) => number },
  ...field: KeyPath
): string {
  return getLine ? `${file}:${getLine(field)}` : file;
}

export function toEntryCheck(
  name: string,
  error: unknown,
  status: HealthCheck['status'] = 'failed',
): HealthCheck {
  return error instanceof GroundworkError
    ? { name, status, detail: error.message, suggestion: error.suggestion }
    : {
        name,
        status,
        detail: String(error),
        suggestion: 'Check that file, and that you may read it.',
      };
}

/** Reading a pipe or a device may never end. */
export function requireRegularFile(file: string, limits: Limits): void {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile())
    throw createEntryError(
      `${file} ${stats ? 'is not a file' : 'does not exist'}.`,
      'Create it, or correct its path.',
    );
  if (stats.size <= limits.mcpFileBytes) return;
  const payload = createTooLargeError(limits, 'mcpFileBytes').toPayload();
  throw new GroundworkError({ ...payload, message: `${file}: ${payload.message}` });
}
