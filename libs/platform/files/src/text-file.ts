import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import path from 'node:path';
import { GroundworkError } from '@groundwork/contracts';
import { decodeText, encodeTextLike } from './text-encoding';

/** Returns an empty string if `file` does not exist. */
export function readTextFile(file: string): string {
  try {
    return fs.statSync(file, { throwIfNoEntry: false }) ? decodeText(fs.readFileSync(file)) : '';
  } catch (cause) {
    throw createFileError(
      `${file} cannot be read`,
      'Check that you may read it, and that it is UTF-8, or UTF-16 with a byte-order mark.',
      cause,
    );
  }
}

/** Replaces the content of `file` atomically. Preserves a symlink, and the file's mode and encoding. */
export function replaceTextFile(file: string, text: string): void {
  try {
    const target = resolveRealPath(file);
    const existing = fs.statSync(target, { throwIfNoEntry: false });
    // A rename would bypass the file's write permission, so check it first.
    if (existing) fs.accessSync(target, fs.constants.W_OK);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    const tempFile = `${target}.${randomUUID()}`;
    const content = existing ? encodeTextLike(fs.readFileSync(target), text) : text;
    try {
      fs.writeFileSync(tempFile, content, { mode: 0o600, flag: 'wx', flush: true });
      if (existing) fs.chmodSync(tempFile, existing.mode);
      if (existing && process.getuid?.() === 0) fs.chownSync(tempFile, existing.uid, existing.gid);
      fs.renameSync(tempFile, target);
    } finally {
      fs.rmSync(tempFile, { force: true });
    }
  } catch (cause) {
    throw createFileError(
      `${file} cannot be written`,
      'Check that you may write to it and to its directory.',
      cause,
    );
  }
}

/** Resolves the symlinks in `file`, even if the target does not exist yet. */
export function resolveRealPath(file: string): string {
  if (fs.statSync(file, { throwIfNoEntry: false })) return fs.realpathSync(file);
  const directory = resolveRealPath(path.dirname(file));
  return fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()
    ? resolveRealPath(path.resolve(directory, fs.readlinkSync(file)))
    : path.join(directory, path.basename(file));
}

function createFileError(summary: string, suggestion: string, cause: unknown): GroundworkError {
  return new GroundworkError(
    { code: 'NOT_CONFIGURED', message: `${summary}: ${String(cause)}`, suggestion },
    { cause },
  );
}
