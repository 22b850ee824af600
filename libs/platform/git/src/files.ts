import { createHash } from 'node:crypto';

export interface File {
  readonly kind: 'plain' | 'executable' | 'link';
  /** For a symbolic link, its target path. */
  readonly content: Buffer;
}

/** A git tree, keyed by `/`-separated path. */
export type Files = ReadonlyMap<string, File>;

export interface Change {
  readonly path: string;
  readonly before: File | undefined;
  readonly after: File | undefined;
}

export function isSameFile(a: File | undefined, b: File | undefined): boolean {
  return a && b ? a.kind === b.kind && a.content.equals(b.content) : a === b;
}

/** Lists deletions first, because a directory may replace a file. */
export function diffFiles(before: Files, after: Files): Change[] {
  return [...[...before.keys()].filter((path) => !after.has(path)), ...after.keys()]
    .map((path) => ({ path, before: before.get(path), after: after.get(path) }))
    .filter((change) => !isSameFile(change.before, change.after));
}

/** Computes git's blob id for `content`. */
export function computeBlobId(content: Buffer): string {
  return createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex');
}
