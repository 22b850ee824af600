import { MARKDOWN_FILE } from '@groundwork/files';

const COMMENT_MARK = /^\s*(\/\/[/!]?|\/?\*+|#+|--)\s/;
const ITEM = /^\s*([-*+|]|\d+[.)]|[:@]\w+)\s/;
const UNDERLINE = /^([=\-~^*#+])\1{2,}\s*$/;
/** A name in backticks also counts as a word of a sentence. */
const PLAIN_WORD = /^`|^\W{0,2}[\p{L}'’-]+[.,;:!?)`*]{0,3}$/u;
const SENTENCE_END = /(?<=[.!?])\s+(?=\p{Lu})/u;
const PROSE = { words: 5, share: 0.7 };

/**
 * Returns the quotable statements of an excerpt: sentences of prose and comments, and lines of code. Excludes
 * headings.
 */
export function extractStatements(excerpt: string, file = ''): string[] {
  const isMarkdown = MARKDOWN_FILE.test(file);
  const lines = excerpt.split('\n');
  const statements: { text: string; mark?: string; isProse: boolean }[] = [];
  let openStatement: (typeof statements)[number] | undefined;
  lines.forEach((line, index) => {
    const isHeading = (isMarkdown && /^#+ /.test(line)) || UNDERLINE.test(lines[index + 1] ?? '');
    const [prefix = '', mark] = (isMarkdown ? undefined : COMMENT_MARK.exec(line)) ?? [];
    const text = line.slice(prefix.length);
    if (isHeading || !/[\p{L}\p{N}]/u.test(text)) openStatement = undefined;
    else if (openStatement && openStatement.mark === mark && !ITEM.test(text))
      openStatement.text += ` ${text}`;
    else {
      const statement = { text, mark, isProse: isProse(text) };
      statements.push(statement);
      openStatement = statement.isProse ? statement : undefined;
    }
  });
  return statements.flatMap(({ text, isProse }) => (isProse ? text.split(SENTENCE_END) : text));
}

function isProse(line: string): boolean {
  const words = line.trim().split(/\s+/);
  const plain = words.filter((word) => PLAIN_WORD.test(word));
  return plain.length >= Math.max(PROSE.words, words.length * PROSE.share);
}
