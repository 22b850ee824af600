export type Table = Readonly<Record<string, unknown>>;
export type KeyPath = readonly string[];

/** A text format for nested tables. */
export interface Syntax {
  /** Throws a `FileSyntaxError`. A text with nothing but comments is an empty table. */
  parse(text: string): unknown;
  /** Each key of a valid text with its line, in order. Keys within a TOML value are left out. */
  listKeyLines(text: string): [keys: KeyPath, line: number][];
  /** Sets one value, or removes it when it is undefined, and leaves the rest of the text as it is. */
  set(text: string, keys: KeyPath, value: unknown): string;
}

export class FileSyntaxError extends Error {
  constructor(
    readonly line: number,
    reason: string,
  ) {
    super(reason);
  }
}

export function isTable(value: unknown): value is Table {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

export function getValueAtPath(root: unknown, keys: KeyPath): unknown {
  return keys.reduce(
    (value, key) => (isTable(value) && Object.hasOwn(value, key) ? value[key] : undefined),
    root,
  );
}

/** Returns a copy of `root` with `value` set, or removed if it is undefined. Missing tables are created. */
export function setValueAtPath(root: unknown, [key, ...rest]: KeyPath, value: unknown): unknown {
  if (key === undefined) return value;
  const entries = new Map(Object.entries(isTable(root) ? root : {}));
  const child = setValueAtPath(entries.get(key), rest, value);
  if (child === undefined) entries.delete(key);
  else entries.set(key, child);
  return Object.fromEntries(entries);
}

/** Unlike `isDeepStrictEqual`, this ignores prototypes, on which the parsers differ. */
export function isSameValue(a: unknown, b: unknown): boolean {
  if (isTable(a) && isTable(b))
    return Object.keys({ ...a, ...b }).every((key) =>
      isSameValue(getValueAtPath(a, [key]), getValueAtPath(b, [key])),
    );
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, index) => isSameValue(item, b[index]));
  return a instanceof Date && b instanceof Date ? a.getTime() === b.getTime() : Object.is(a, b);
}

export function getLineEnding(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? '\n';
}
