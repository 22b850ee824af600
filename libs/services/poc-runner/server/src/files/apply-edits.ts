import { GroundworkError } from '@groundwork/contracts';
import type { Files } from '@groundwork/git';
import { isSecretFile } from '@groundwork/secrets';
import { foldPath, listParentDirectories, parseProjectPath } from './project-path';

export interface Edit {
  readonly path: string;
  /** `null` deletes the file. */
  readonly content: string | null;
}

/**
 * Returns `files` with the edits applied. One invalid edit rejects all of them. An executable file stays
 * executable.
 */
export function applyEdits(files: Files, rawEdits: readonly Edit[]): Files {
  const edits = rawEdits.map(({ path, content }) => ({ path: parseProjectPath(path), content }));
  const edited = new Map(files);
  for (const { path, content } of edits) if (content === null) edited.delete(path);

  const entries = new Map<string, { path: string; isDirectory: boolean }>();
  const addEntries = (path: string): void => {
    for (const entryPath of [...listParentDirectories(path), path])
      entries.set(foldPath(entryPath), { path: entryPath, isDirectory: entryPath !== path });
  };
  for (const path of edited.keys()) addEntries(path);
  const directory = edits.find(
    ({ path, content }) => content === null && entries.get(foldPath(path))?.isDirectory,
  );
  if (directory) throw createIsDirectoryError(directory.path);

  for (const { path, content } of edits) {
    if (content === null) continue;
    if (!files.has(path) && isSecretFile(path)) throw createSecretFileError(path);
    for (const entryPath of [...listParentDirectories(path), path]) {
      const existing = entries.get(foldPath(entryPath));
      if (!existing) continue;
      if (edited.get(existing.path)?.kind === 'link') throw createSymlinkError(path, existing.path);
      if (existing.path !== entryPath || existing.isDirectory !== (entryPath !== path))
        throw createPathConflictError(path, existing);
    }
    addEntries(path);
    edited.set(path, { kind: edited.get(path)?.kind ?? 'plain', content: Buffer.from(content) });
  }
  return edited;
}

/** A secret file in a template or in the project's directory is also excluded from commits. */
function createSecretFileError(path: string): GroundworkError {
  return new GroundworkError({
    code: 'FORBIDDEN',
    message: `${path} is the name of a file for secrets, and every file of a call is committed.`,
    suggestion:
      'Read secrets from environment variables, and list their names in .env.example. If the file contains no secret, rename it.',
  });
}

function createIsDirectoryError(path: string): GroundworkError {
  return new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: `${path} is a directory.`,
    suggestion: 'To delete the directory, pass each of its files with content set to null.',
  });
}

function createSymlinkError(path: string, link: string): GroundworkError {
  return new GroundworkError({
    code: 'FORBIDDEN',
    message: `${path} would be written through the link ${link}.`,
    suggestion: "Write to the link's target path, if that is inside the project.",
  });
}

function createPathConflictError(
  path: string,
  existing: { path: string; isDirectory: boolean },
): GroundworkError {
  return new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: `${path} clashes with the ${existing.isDirectory ? 'directory' : 'file'} ${existing.path}.`,
    suggestion: 'Choose another name. Names that differ only in case count as the same.',
  });
}
