import { GroundworkError } from '@groundwork/contracts';

const MAX_SEGMENT_BYTES = 255;
const MAX_PATH_BYTES = 800;
/** Bounds the cost of file access, which checks every ancestor directory for a symbolic link. */
const MAX_SEGMENTS = 32;

/** Includes the spellings that macOS and Windows treat as `.git`. */
const RESERVED_SEGMENT = /^(\.git|git~\d|node_modules)[. ]*(:.*)?$/;

/** Normalizes `path` as a file system does that ignores case and Unicode normalization forms. */
export function foldPath(path: string): string {
  return path
    .normalize('NFKC')
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .toUpperCase()
    .toLowerCase();
}

export function isInsideProject(path: string): boolean {
  return path
    .split('/')
    .every((segment) => !['', '.', '..'].includes(segment) && !RESERVED_SEGMENT.test(foldPath(segment)));
}

/** Normalizes `rawPath` to a key of `Files`. Throws unless it is a valid file path inside the project. */
export function parseProjectPath(rawPath: string): string {
  const path = rawPath.replace(/^(\.\/)+/, '');
  if (path !== '' && !isInsideProject(path.replace(/\/$/, '').replaceAll('\\', '/'))) {
    throw new GroundworkError({
      code: 'FORBIDDEN',
      message: `${JSON.stringify(rawPath.slice(0, 200))} is not a plain path among the project's files.`,
      suggestion: 'Use a relative path such as src/app.js, with no "..", ".git" or "node_modules" in it.',
    });
  }
  const isTooLong =
    Buffer.byteLength(path) > MAX_PATH_BYTES ||
    path.split('/').length > MAX_SEGMENTS ||
    path.split('/').some((segment) => Buffer.byteLength(segment) > MAX_SEGMENT_BYTES);
  if (isTooLong || /^$|\/$|^[a-z]:|[\\\p{Cc}\p{Cs}]/iu.test(path)) {
    throw new GroundworkError({
      code: 'VALIDATION_ERROR',
      message: `${JSON.stringify(rawPath.slice(0, 200))} cannot be the path of a file.`,
      suggestion: `Use "/" as the separator, no control characters, and at most ${MAX_SEGMENTS} segments and ${MAX_PATH_BYTES} bytes.`,
    });
  }
  return path;
}

/** For `a/b/c`, returns `a` and `a/b`. */
export function listParentDirectories(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
