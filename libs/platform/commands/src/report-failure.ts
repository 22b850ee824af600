import { createMeta, type Envelope, type ErrorPayload, GroundworkError } from '@groundwork/contracts';
import { getRootMessage } from '@groundwork/errors';
import { findDiskError } from '@groundwork/files';
import type { GlobalFlags } from './command-context';
import { getExitCode } from './exit-codes';
import { Terminal } from './terminal';

/** Prints an expected error and sets the exit code. Rethrows an unexpected error, with its stack trace. */
export function reportFailure(error: unknown, { json }: GlobalFlags): void {
  const envelope: Envelope = { success: false, error: toErrorPayload(error), meta: createMeta(0) };
  process.exitCode = getExitCode(envelope);
  if (json) new Terminal().printJson(envelope);
  else new Terminal().printError(envelope.error);
}

function toErrorPayload(error: unknown): ErrorPayload {
  if (error instanceof GroundworkError) return error.toPayload();
  const diskError = findDiskError(error);
  if (!diskError) throw error;
  const message = `A file operation failed: ${diskError.reason} (${getRootMessage(error)}).`;
  return { code: 'STORAGE_FAILED', message, suggestion: diskError.suggestion };
}
