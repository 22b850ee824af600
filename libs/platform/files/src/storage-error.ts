import { randomUUID } from 'node:crypto';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { GroundworkError } from '@groundwork/contracts';
import { getCauseChain, getRootMessage } from '@groundwork/errors';

const FREE_SPACE_SUGGESTION = 'Free space on that disk, and try again.';
const SQLITE_FULL = 13;
/** More than SQLite needs to open a database and commit a small transaction. */
const PROBE_BYTES = 128 * 1024;

const DISK_ERRORS = [
  {
    code: 'ENOSPC',
    pattern: /No space left on device|Out of diskspace/,
    reason: 'the disk is full',
    suggestion: FREE_SPACE_SUGGESTION,
  },
  {
    code: 'EDQUOT',
    pattern: /Disk quota exceeded/,
    reason: 'the disk quota is exceeded',
    suggestion: FREE_SPACE_SUGGESTION,
  },
  {
    code: 'EFBIG',
    pattern: /File too large/,
    reason: 'the file size limit is exceeded',
    suggestion: 'Raise the limit ("ulimit -f").',
  },
  {
    code: 'EROFS',
    pattern: /Read-only file system/,
    reason: 'the file system is read-only',
    suggestion:
      'Remount it read-write, or use a writable directory. GROUNDWORK_HOME sets the state directory.',
  },
  {
    code: 'EIO',
    pattern: /Input\/output error/,
    reason: 'the disk reported an I/O error',
    suggestion: 'Check the disk, and try again.',
  },
] as const;

type DiskError = (typeof DISK_ERRORS)[number];

/** Returns the reason and the remedy if `error` comes from a full, read-only or failing disk. */
export function findDiskError(error: unknown): DiskError | undefined {
  const codes = getCauseChain(error).map((cause) =>
    'errcode' in cause && cause.errcode === SQLITE_FULL ? 'ENOSPC' : getErrorCode(cause),
  );
  return DISK_ERRORS.find(({ code }) => codes.includes(code));
}

/** Like `findDiskError`, for the stderr of a process that ran in the C locale, which reports errors only as text. */
export function findDiskErrorInOutput(stderr: string): DiskError | undefined {
  return DISK_ERRORS.find(({ pattern }) => pattern.test(stderr));
}

/** Returns the `code` of a system error, such as ENOENT. */
export function getErrorCode(error: unknown): unknown {
  return Error.isError(error) && 'code' in error ? error.code : undefined;
}

/** Writes and removes a file in `directory`, or in its nearest existing ancestor. Returns the error, if any. */
export function probeDirectory(directory: string): unknown {
  if (!existsSync(directory)) return probeDirectory(path.dirname(directory));
  const file = path.join(directory, `.probe-${randomUUID()}`);
  try {
    writeFileSync(file, Buffer.alloc(PROBE_BYTES), { mode: 0o600 });
    return undefined;
  } catch (error) {
    return error;
  } finally {
    if (existsSync(file)) rmSync(file);
  }
}

/**
 * Creates a STORAGE_FAILED error whose message is `summary` and the reason. SQLite and a recursive mkdir do not
 * report the system's error code, so `directory` is probed for it.
 */
export function createStorageError(summary: string, cause: unknown, directory: string): GroundworkError {
  const { reason, suggestion } = findDiskError(cause) ??
    findDiskError(probeDirectory(directory)) ?? {
      reason: getRootMessage(cause),
      suggestion: `Check that ${directory} is a directory, and that you may write to it and to its files.`,
    };
  return new GroundworkError(
    { code: 'STORAGE_FAILED', message: `${summary}: ${reason}.`, suggestion },
    { cause },
  );
}
