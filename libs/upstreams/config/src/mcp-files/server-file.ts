import { GroundworkError } from '@groundwork/contracts';
import { replaceTextFile } from '@groundwork/files';
import { readConfinedFile } from './confined-file';
import { jsonc } from './jsonc';
import {
  FileSyntaxError,
  getValueAtPath,
  isSameValue,
  isTable,
  type KeyPath,
  setValueAtPath,
  type Syntax,
  type Table,
} from './syntax';
import { toml } from './toml';

const SYNTAXES = { jsonc, toml };
/** As deep as `projects.<path>.mcpServers.<name>.env.<variable>`. */
const MAX_KEY_DEPTH = 6;

/** A file in which an MCP client lists its servers. */
export interface ServerFile {
  readonly path: string;
  readonly syntax: keyof typeof SYNTAXES;
  /** The key path from the document root to the table of servers. */
  readonly keys: KeyPath;
  /** Set when the file is part of a checkout, which is untrusted: links may not lead out of this real path. */
  readonly confinedTo?: string;
}

/** Each server's entry by its name, as written: nothing is validated or expanded. A missing file has none. */
export function readServers(file: ServerFile): ReadonlyMap<string, unknown> {
  const servers = getValueAtPath(loadFile(file).content, file.keys);
  return new Map(isTable(servers) ? Object.entries(servers) : []);
}

/** Parses the whole file. `getLine` returns the line number of a key, or of its nearest ancestor. */
export function readContent(file: ServerFile): { content: unknown; getLine: (keys: KeyPath) => number } {
  const { text, content } = loadFile(file);
  let lines: ReadonlyMap<string, number> | undefined;
  const getLine = (keys: KeyPath): number => {
    lines ??= indexKeyLines(SYNTAXES[file.syntax], text);
    return keys.length === 0 ? 1 : (lines.get(JSON.stringify(keys)) ?? getLine(keys.slice(0, -1)));
  };
  return { content, getLine };
}

/** A TOML table may have no header of its own, and then begins with its first key. */
function indexKeyLines(syntax: Syntax, text: string): Map<string, number> {
  const lines = new Map<string, number>();
  for (const [keys, line] of syntax.listKeyLines(text)) {
    for (let depth = Math.min(keys.length, MAX_KEY_DEPTH); depth > 0; depth--) {
      const keyPath = JSON.stringify(keys.slice(0, depth));
      if (lines.has(keyPath)) break;
      lines.set(keyPath, line);
    }
  }
  return lines;
}

/** Sets the entry `name`, or removes it if `entry` is undefined, editing only differing values. Returns whether the file changed. */
export function saveServer(file: ServerFile, name: string, entry: Table | undefined): boolean {
  const { text, content } = loadFile(file);
  const syntax = SYNTAXES[file.syntax];
  const keys = [...file.keys, name];
  const changes = diffValues(keys, getValueAtPath(content, keys), entry);
  if (changes.length === 0) return false;

  const edited = applyChanges(syntax, text, changes, setValueAtPath(content, keys, entry), file.keys);
  if (edited === undefined) {
    throw new GroundworkError({
      code: 'NOT_CONFIGURED',
      message: `${file.path} is laid out in a way that cannot be edited safely, so it was left as it is.`,
      suggestion: `Look for a key that appears twice, or edit the entry "${name}" by hand.`,
    });
  }
  replaceTextFile(file.path, edited);
  return true;
}

/** Formats a file that contains only `entry`. */
export function formatServer({ syntax, keys }: Omit<ServerFile, 'path'>, name: string, entry: Table): string {
  return SYNTAXES[syntax].set('', [...keys, name], entry);
}

function loadFile(file: ServerFile): { text: string; content: unknown } {
  const text = readConfinedFile(file.path, file.confinedTo);
  return { text, content: parseFile(file, text) };
}

function parseFile({ path, syntax, keys }: ServerFile, text: string): unknown {
  const createFileError = (message: string): GroundworkError =>
    new GroundworkError({
      code: 'NOT_CONFIGURED',
      message,
      suggestion: 'Correct the file and try again. It has not been changed.',
    });
  let content: unknown;
  try {
    content = SYNTAXES[syntax].parse(text);
  } catch (error) {
    throw error instanceof FileSyntaxError
      ? createFileError(`${path}:${error.line}: ${error.message}.`)
      : error;
  }
  for (let depth = 0; depth <= keys.length; depth++) {
    const keyPath = keys.slice(0, depth);
    if (!isTable(getValueAtPath(content, keyPath) ?? {}))
      throw createFileError(
        `${path}: ${keyPath.join('.') || 'the top level'} must hold names and their values.`,
      );
  }
  return content;
}

type Change = readonly [keys: KeyPath, value: unknown];

function diffValues(keys: KeyPath, current: unknown, target: unknown): Change[] {
  if (isSameValue(current, target)) return [];
  if (!isTable(current) || !isTable(target)) return [[keys, target]];
  return Object.keys({ ...target, ...current }).flatMap((key) =>
    diffValues([...keys, key], getValueAtPath(current, [key]), getValueAtPath(target, [key])),
  );
}

/** Returns undefined unless the edited text parses to exactly `expected`, so that a user's file is never corrupted. */
function applyChanges(
  syntax: Syntax,
  text: string,
  changes: Change[],
  expected: unknown,
  servers: KeyPath,
): string | undefined {
  try {
    const edited = changes.reduce((editedText, [keys, value]) => syntax.set(editedText, keys, value), text);
    const content = syntax.parse(edited);
    // In TOML, removing the last entry also removes the table of servers.
    return isSameValue(setValueAtPath(content, servers, getValueAtPath(content, servers) ?? {}), expected)
      ? edited
      : undefined;
  } catch (error) {
    if (error instanceof FileSyntaxError) return undefined;
    throw error;
  }
}
