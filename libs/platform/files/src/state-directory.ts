import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { GroundworkError, type HealthCheck, toFailedCheck } from '@groundwork/contracts';
import { createStorageError, findDiskError, probeDirectory } from './storage-error';

/** Makes a directory in the state directory that only its owner can enter, and returns its path. */
export function ensureStateDirectory({ home }: { readonly home: string }, ...segments: string[]): string {
  const directory = path.join(home, ...segments);
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    return directory;
  } catch (cause) {
    if (findDiskError(cause) ?? findDiskError(probeDirectory(directory)))
      throw createStorageError(`The state directory ${directory} cannot be created`, cause, directory);
    throw new GroundworkError(
      {
        code: 'NOT_CONFIGURED',
        message: `The state directory ${directory} cannot be made: ${String(cause)}`,
        suggestion: 'Set GROUNDWORK_HOME to a directory that you may write to.',
      },
      { cause },
    );
  }
}

/** Tests the state directory with a real write, which also detects a full disk and an exceeded quota. */
export function checkStateDirectory(settings: { readonly home: string }): HealthCheck {
  const name = 'state directory';
  try {
    const error = probeDirectory(ensureStateDirectory(settings));
    if (error === undefined) return { name, status: 'ok', detail: settings.home };
    throw createStorageError(`${settings.home} cannot be written`, error, settings.home);
  } catch (error) {
    return toFailedCheck(name, 'failed', error);
  }
}
