import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';

export interface FrontMatter {
  /** Each value as text. Lists and nested values are joined with commas. */
  readonly fields: ReadonlyMap<string, string>;
  /** The number of lines in the block, including the fences, even if it could not be parsed. */
  readonly lineCount: number;
  /** The reason why the block was not parsed. The block is then treated as body text. */
  readonly warning?: string;
}

/** The YAML parser takes quadratic time over the keys of a mapping. */
const MAX_CHARACTERS = 64_000;
/** An alias can make a YAML value contain itself. */
const MAX_DEPTH = 3;
/** YAML would read the brackets of a masked secret as a list, so a noncharacter replaces it during parsing. */
const MASK = { text: '[secret]', substitute: '\ufdd0' };

export function readFrontMatter(lines: readonly string[]): FrontMatter {
  const [, fence, language] = /^(---|\+\+\+)([a-z]*)\s*$/i.exec(lines[0] ?? '') ?? [];
  if (fence === undefined) return { fields: new Map(), lineCount: 0 };

  const closers = fence === '---' ? [fence, '...'] : [fence];
  const lineCount = lines.findIndex((line, index) => index > 0 && closers.includes(line.trimEnd())) + 1;
  const createUnparsed = (reason: string): FrontMatter => ({
    fields: new Map(),
    lineCount,
    warning: `The front matter is read as ordinary text, because ${reason}.`,
  });
  if (lineCount === 0) return createUnparsed(`the "${fence}" on line 1 is never closed`);
  if (language)
    return createUnparsed(`"${fence}${language}" opens it, and only "---" and "+++" are understood`);

  const source = lines.slice(1, lineCount - 1).join('\n');
  if (source.trim() === '') return { fields: new Map(), lineCount };
  if (source.length > MAX_CHARACTERS) return createUnparsed(`it is over ${MAX_CHARACTERS} characters long`);

  try {
    const data = parseBlock(fence, source.replaceAll(MASK.text, MASK.substitute));
    if (typeof data !== 'object' || data === null || Array.isArray(data))
      return createUnparsed('it holds no keys');
    const fields = Object.entries(data).map(
      ([key, value]) => [restoreMasks(key), restoreMasks(toText(value))] as const,
    );
    return { fields: new Map(fields), lineCount };
  } catch (error) {
    const [summary = ''] = (Error.isError(error) ? error.message : String(error)).split('\n');
    return createUnparsed(
      `it is not valid ${fence === '---' ? 'YAML' : 'TOML'} (${summary.replace(/:$/, '')})`,
    );
  }
}

function parseBlock(fence: string, source: string): unknown {
  // The leading line break replaces the fence, so that line numbers in errors match the file.
  const aligned = `\n${source}\n`;
  // The failsafe schema has no numbers or dates, so "1.10" stays a string.
  return fence === '---' ? parseYaml(aligned, { schema: 'failsafe', logLevel: 'error' }) : parseToml(aligned);
}

function restoreMasks(text: string): string {
  return text.replaceAll(MASK.substitute, MASK.text);
}

function toText(value: unknown, depth = 0): string {
  if (typeof value === 'string') return value.trim();
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  if (value instanceof Date) return value.toISOString();
  if (typeof value !== 'object' || value === null || depth === MAX_DEPTH) return '';
  return Object.values(value)
    .map((item) => toText(item, depth + 1))
    .filter(Boolean)
    .join(', ');
}
