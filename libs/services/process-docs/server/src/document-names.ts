import path from 'node:path';
import { MARKDOWN_FILE } from '@groundwork/files';
import { foldText } from '@groundwork/search';

const INDEX_PAGE = /\/(readme|index)$/i;

/**
 * Gives each file a unique name: its path without the extension, or its directory's path for a README or
 * index. If that name is taken, the file keeps more of its path.
 */
export function nameFiles<File extends { readonly path: string }>(files: readonly File[]): Map<string, File> {
  const filesByName = new Map<string, File>();
  const paths = new Set(files.map((file) => file.path));
  const isIndexPage = (file: File): number => Number(INDEX_PAGE.test(removeExtension(file.path)));
  const sortedFiles = files.toSorted(
    (a, b) => isIndexPage(a) - isIndexPage(b) || compareCodeUnits(a.path, b.path),
  );
  for (const file of sortedFiles) {
    const stem = removeExtension(file.path);
    const availableName = [stem.replace(INDEX_PAGE, ''), stem].find(
      (name) => !filesByName.has(name) && !paths.has(name),
    );
    filesByName.set(availableName ?? file.path, file);
  }
  return new Map([...filesByName].sort(([a], [b]) => compareCodeUnits(a, b)));
}

export function removeExtension(file: string): string {
  return file.replace(MARKDOWN_FILE, '');
}

export function getLastSegment(name: string): string {
  return path.posix.basename(name);
}

/** Removes case, accents, spaces and punctuation for comparison. A name of only emoji is kept. */
export function normaliseName(name: string): string {
  const folded = foldText(name).trim();
  return folded.replace(/[^\p{L}\p{N}\p{M}/]/gu, '') || folded;
}

/** Compares by code unit, so that the order does not depend on the locale. */
function compareCodeUnits(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
