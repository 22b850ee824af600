import path from 'node:path';
import { MARKDOWN_FILE } from '@groundwork/files';
import { removeLinkTargets } from '@groundwork/markdown';
import type { Searchable } from '@groundwork/search';
import type { SourceText } from '../source-text';
import { CodeOutline } from './code-outline';
import { parseDeclaration } from './declared-name';
import type { Outline } from './passage';
import { extractHeading, outlineHeadedText, outlineMarkdown } from './section-outline';

const HEADED_TEXT_FILE = /\.(rst|adoc|asciidoc|txt|pod|rdoc|toml|ini|cfg)$/i;
/** A file with such a name is also indexed under its directory's name. */
const DIRECTORY_FILE = /^(index|__init__|mod|lib|main|readme|init|doc)$/i;

export const EMPTY_SEARCHABLE: Searchable = {
  title: '',
  name: '',
  group: '',
  summary: '',
  outline: [],
  passages: [],
};

export function toSearchable(file: string, source: SourceText): Searchable {
  const { name, dir } = path.posix.parse(file);
  const isMarkdown = MARKDOWN_FILE.test(file);
  const { passages, names } = createOutline(file, source);
  return {
    title: '',
    name: [
      name,
      DIRECTORY_FILE.test(name) ? path.posix.basename(dir) : '',
      isMarkdown ? (names[0] ?? '') : '',
    ].join(' '),
    group: dir,
    summary: '',
    outline: names,
    passages: passages.map(({ startLine, endLine, titleLine, title }) => {
      const text = source.getLines(startLine, endLine);
      return {
        startLine,
        endLine,
        titleLine,
        title,
        text: isMarkdown ? removeLinkTargets(text) : text,
      };
    }),
  };
}

/** Extracts the declared name or the heading from a passage's title line. */
export function extractTitle(file: string, line: string): string | undefined {
  return MARKDOWN_FILE.test(file) || HEADED_TEXT_FILE.test(file)
    ? extractHeading(line)
    : parseDeclaration(line, true)?.name;
}

function createOutline(file: string, source: SourceText): Outline {
  if (MARKDOWN_FILE.test(file)) return outlineMarkdown(source);
  return HEADED_TEXT_FILE.test(file) ? outlineHeadedText(source) : new CodeOutline(file, source);
}
