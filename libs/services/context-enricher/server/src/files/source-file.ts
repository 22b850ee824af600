import path from 'node:path';
import { decodeText, findUndecodableLine, readUnlinkedFile } from '@groundwork/files';
import { omitEncodedLines } from './encoded-lines';
import { SourceText } from './source-text';
import type { ProjectSettings } from './tree/project-tree';
import { isBinary, type OmissionReason } from './tree/skipped-files';

export interface SourceFile {
  /** With `\n` line endings, and not yet masked. Undefined when the whole file is skipped. */
  readonly text?: string;
  readonly omissions: readonly OmissionReason[];
}

/** Reads the searchable text of `file`, a path relative to the project's root. */
export function readSourceFile({ root, limits }: ProjectSettings, file: string): SourceFile {
  const bytes = readUnlinkedFile(path.join(root, file), limits.sourceFileBytes);
  if (!bytes) return { omissions: ['unreadable'] };
  const { text: decoded } = new SourceText(decodeText(bytes, { fatal: false }));
  if (isBinary(decoded)) return { omissions: ['binary'] };

  const omissions: OmissionReason[] = findUndecodableLine(bytes, decoded) === undefined ? [] : ['encoding'];
  const text = omitEncodedLines(decoded);
  if (text === decoded) return { text, omissions };
  return /[\p{L}\p{N}]/u.test(text)
    ? { text, omissions: [...omissions, 'lines'] }
    : { omissions: ['minified'] };
}
