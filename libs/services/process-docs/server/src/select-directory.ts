import { foldText } from '@groundwork/search';
import type { Warning } from './directory-scan';
import { normaliseName } from './document-names';
import type { HandbookDocument } from './handbook-document';

interface Selection {
  readonly documents: readonly HandbookDocument[];
  readonly skipped: readonly Warning[];
}

/** Ordered from the strictest to the loosest. Each normalises one path segment. */
const NORMALISERS: readonly ((segment: string) => string)[] = [
  (segment) => segment.normalize(),
  foldText,
  normaliseName,
];

/**
 * Selects the contents of the directory `input`, matched by its path in the handbook or else by its path on
 * disk.
 */
export function selectDirectory(input: string, all: Selection): Selection {
  const segments = input.split('/').filter((segment) => segment !== '' && segment !== '.');
  if (segments.length === 0) return all;
  for (const normalise of NORMALISERS) {
    const prefix = `${segments.map(normalise).join('/')}/`;
    const isInside = ({ path }: Pick<Warning, 'path'>): boolean =>
      path.split('/').map(normalise).join('/').startsWith(prefix);
    const documents = all.documents.filter(({ file }) => isInside(file));
    const skipped = all.skipped.filter(isInside);
    if (documents.length + skipped.length > 0) return { documents, skipped };
  }
  const subpath = foldText(`/${segments.join('/')}/`);
  return {
    documents: all.documents.filter(({ file }) => foldText(file.realPath).includes(subpath)),
    skipped: all.skipped.filter(({ path }) => foldText(`/${path}`).includes(subpath)),
  };
}
