import { existsSync } from 'node:fs';
import path from 'node:path';
import { readPlainFile, resolveRealDirectory } from '@groundwork/files';
import type { FileTracker } from './file-tracker';

export interface GitDirectory {
  /** `$GIT_DIR`, which holds the worktree's HEAD and index. */
  readonly gitDir: string;
  /**
   * `$GIT_COMMON_DIR`, which holds the files that all worktrees share. It differs from `gitDir` only in a linked
   * worktree.
   */
  readonly commonDir: string;
}

const MAX_POINTER_BYTES = 100_000;
const MAX_REFTABLE_BYTES = 100_000_000;
/** A reftable record with no shared prefix. The second byte is "!" for an object id, and "#" for a symbolic reference. */
const HEAD_RECORD = /\0[!#]HEAD[\x80-\xff]*[\0-\x7f]([\x80-\xff]?[\0-\x7f])?/;

/** Resolves the `.git` directory or file of `worktree`. The returned paths may not exist. */
export function locateGitDirectory(worktree: string): GitDirectory {
  const dotGit = path.join(worktree, '.git');
  const gitDir = path.resolve(worktree, /^gitdir: (.+)/.exec(readPointer(dotGit))?.[1] ?? dotGit);
  const commonDir = path.resolve(gitDir, readPointer(path.join(gitDir, 'commondir')));
  return { gitDir, commonDir };
}

export function isRepository({ gitDir }: GitDirectory): boolean {
  return existsSync(path.join(gitDir, 'HEAD'));
}

/** The branch that is checked out, with one character for each byte. A detached HEAD has none. */
export function readBranch({ gitDir }: GitDirectory, tracker: FileTracker): string | undefined {
  const head = tracker.read(path.join(gitDir, 'HEAD'), MAX_POINTER_BYTES)?.toString('latin1') ?? '';
  const reftable = resolveRealDirectory(path.join(gitDir, 'reftable'));
  const reference = reftable ? readReftableHead(reftable, tracker) : /^ref:\s*(.+)/.exec(head)?.[1];
  return /^refs\/heads\/(.+)/.exec(reference ?? '')?.[1];
}

/** With the reftable format the HEAD file is a placeholder, and the newest table that has HEAD is current. */
function readReftableHead(directory: string, tracker: FileTracker): string | undefined {
  const tables = tracker.read(path.join(directory, 'tables.list'), MAX_POINTER_BYTES)?.toString() ?? '';
  for (const name of tables.split('\n').reverse()) {
    // HEAD sorts before "refs/", so it is in the first block.
    const block = readPlainFile(path.join(directory, name), MAX_REFTABLE_BYTES)?.toString('latin1', 0, 4096);
    const record = HEAD_RECORD.exec(block ?? '');
    if (!record) continue;
    const length = Buffer.from(record[1] ?? '', 'latin1').reduce(
      (value, byte) => (value + 1) * 0x80 + (byte & 0x7f),
      -1,
    );
    const start = record.index + record[0].length;
    return record[0][1] === '#' ? block?.slice(start, start + length) : undefined;
  }
  return undefined;
}

function readPointer(file: string): string {
  return readPlainFile(file, MAX_POINTER_BYTES)?.toString().trimEnd() ?? '';
}
