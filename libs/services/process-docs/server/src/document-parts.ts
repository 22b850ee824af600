import { hash } from 'node:crypto';
import { createTooLargeError, type Limits } from '@groundwork/config';
import { getResultBytes, GroundworkError, type Output } from '@groundwork/contracts';
import type { getProcess } from '@groundwork/process-docs/contract';
import { foldText } from '@groundwork/search';
import { decodeCursor, encodeCursor } from '@groundwork/text';
import type { DocumentKind } from './document-directory';
import { normaliseName } from './document-names';
import type { HandbookDocument } from './handbook-document';

type DocumentPage = Output<typeof getProcess>;

const MAX_SUGGESTED_HEADINGS = 50;

/** Returns a document or one section, from the cursor up to as much as fits in one result. */
export function readDocument(
  document: HandbookDocument,
  {
    kind,
    section,
    cursor,
  }: { readonly kind: DocumentKind; readonly section?: string; readonly cursor?: string },
  limits: Limits,
): DocumentPage {
  const { markdown, summary, metadata, failure, file } = document;
  if (failure !== undefined) {
    throw new GroundworkError({
      code: 'SERVICE_UNAVAILABLE',
      message: `${file.path}: ${failure}`,
      suggestion: 'Check that the user who runs Groundwork may read the file, then try again.',
    });
  }
  const text = section ? getSectionText(document, section) : markdown.body;
  const [warning] = document.warnings;
  // Uses the text's hash, because the file's version differs between replicas.
  const getScope = (): string[] => [kind, summary.name, hash('sha1', text)];
  const start = cursor ? parseCursor(cursor, getScope()) : 0;
  const createPage = (end: number): DocumentPage => ({
    ...summary,
    ...(metadata.length > 0 && { metadata: Object.fromEntries(metadata) }),
    content: text.slice(start, end),
    modifiedAt: new Date(file.modifiedMs).toISOString(),
    ...(warning && { warning: warning.message }),
    ...(end < text.length && { nextCursor: encodeCursor(String(end), getScope()) }),
  });

  // A result contains its text twice, so a longer page cannot fit.
  let end = findPageEnd(text, start, start + Math.floor(limits.resultBytes / 2));
  for (;;) {
    const page = createPage(end);
    const bytes = getResultBytes(page);
    if (bytes <= limits.resultBytes) return page;
    end = findPageEnd(text, start, start + Math.floor(((end - start) * limits.resultBytes * 0.98) / bytes));
    if (end <= start) throw createTooLargeError(limits, 'resultBytes');
  }
}

/** A repeated heading returns all its sections, because a caller has no way to select the second one. */
function getSectionText({ name, markdown }: HandbookDocument, heading: string): string {
  for (const toKey of [foldText, normaliseWords, normaliseName]) {
    const requestedKey = toKey(heading.replace(/^#+ +/, ''));
    const sections = markdown.extractSections(({ text }) => toKey(text) === requestedKey);
    if (sections.length > 0) return sections.join('\n');
  }
  const sections = markdown.headings.slice(0, MAX_SUGGESTED_HEADINGS).map(({ text }) => text);
  throw new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: `"${name}" has no section "${heading}".`,
    suggestion: `Omit section to read the whole document${sections.length > 0 ? `, or use one of: ${sections.join('; ')}` : ''}.`,
    details: { sections },
  });
}

/** Keeps word boundaries, which distinguishes "Step 1.2" from "Step 12". */
function normaliseWords(text: string): string {
  return (
    foldText(text)
      .match(/[\p{L}\p{N}\p{M}]+/gu)
      ?.join(' ') ?? text
  );
}

/** Ends a page at a line break if one is near `end`, and never inside a surrogate pair. */
function findPageEnd(text: string, start: number, end: number): number {
  if (end >= text.length) return text.length;
  const lineEnd = text.lastIndexOf('\n', end - 1) + 1;
  if (lineEnd > (start + end) / 2) return lineEnd;
  return (text.codePointAt(end - 1) ?? 0) > 0xffff ? end - 1 : end;
}

function parseCursor(cursor: string, scope: readonly string[]): number {
  const offset = decodeCursor(cursor, scope);
  if (offset !== undefined && /^\d+$/.test(offset)) return Number(offset);
  throw new GroundworkError({
    code: 'VALIDATION_ERROR',
    message:
      'The cursor is from another tool, document or section, or the document has changed since the previous part.',
    suggestion: 'Read the document again from the start, with no cursor.',
  });
}
