import path from 'node:path';
import { GroundworkError, type Input } from '@groundwork/contracts';
import type { DocumentSummary, listProcesses } from '@groundwork/process-docs/contract';
import { decodeCursor, encodeCursor } from '@groundwork/text';
import type { Warning } from './directory-scan';
import type { DocumentDirectory } from './document-directory';
import type { HandbookDocument } from './handbook-document';
import { selectDirectory } from './select-directory';

export interface Page {
  readonly documents: DocumentSummary[];
  readonly total: number;
  readonly nextCursor?: string;
  readonly message?: string;
  readonly warnings?: Warning[];
}

const PAGE_SIZE = 300;
const MAX_SUGGESTED_DIRECTORIES = 50;

/**
 * The cursor holds the last returned name, so adding a file between two pages neither repeats nor skips
 * another.
 */
export function listDocuments(
  source: DocumentDirectory,
  { folder: directory = '', cursor }: Input<typeof listProcesses>,
): Page {
  const contents = source.getContents();
  const { all } = contents.documents;
  const { documents, skipped } = selectDirectory(directory, { documents: all, skipped: contents.skipped });
  const scope = [source.kind, source.directories.paths, path.posix.join('/', directory, '/')];
  const after = cursor ? parseCursor(cursor, scope) : '';
  const remaining = documents.filter(({ name }) => name > after);
  const page = remaining.slice(0, PAGE_SIZE);
  const last = remaining.length > PAGE_SIZE ? page.at(-1) : undefined;
  const warnings = [
    ...(cursor ? [] : skipped.slice(0, PAGE_SIZE)),
    ...page.flatMap((document) => document.warnings),
  ];
  const total = documents.length;
  return {
    documents: page.map(({ summary }) => summary),
    total,
    ...(last && { nextCursor: encodeCursor(last.name, scope) }),
    ...(total === 0 && { message: describeEmptyList(source, all, directory) }),
    ...(warnings.length > 0 && { warnings }),
  };
}

function describeEmptyList(
  { noun, directories }: DocumentDirectory,
  all: readonly HandbookDocument[],
  directory: string,
): string {
  if (all.length === 0)
    return `There are no ${noun}s yet. Add markdown files to ${directories.paths.join(' or ')}. Files that git ignores are not served.`;
  const existingDirectories = new Set(all.map(({ file }) => path.posix.dirname(file.path)));
  existingDirectories.delete('.');
  const suggested = [...existingDirectories]
    .sort((a, b) => a.split('/').length - b.split('/').length)
    .slice(0, MAX_SUGGESTED_DIRECTORIES);
  const choice = suggested.length > 0 ? `, or use one of: ${suggested.join(', ')}` : '';
  return `No ${noun} is in the directory "${directory}". Omit folder${choice}.`;
}

function parseCursor(cursor: string, scope: readonly unknown[]): string {
  const name = decodeCursor(cursor, scope);
  if (name !== undefined) return name;
  throw new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: 'cursor was not returned by this list.',
    suggestion:
      'Pass the nextCursor of the previous page with the same folder, or no cursor for the first page.',
  });
}
