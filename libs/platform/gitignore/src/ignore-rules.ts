import {
  compilePath,
  compileSegment,
  foldCase,
  GLOBSTAR,
  matchesSequence,
  type SegmentMatcher,
  toByteString,
} from './glob';

interface Rule {
  readonly ignores: boolean;
  readonly onlyDirectories: boolean;
  /** A rule with no slash applies to a name at any depth. */
  readonly name?: SegmentMatcher;
  readonly path?: readonly (typeof GLOBSTAR | SegmentMatcher)[];
}

/**
 * The rules of one ignore file, on top of those that it overrides. The `ignore` package cannot replace this class:
 * it also applies a file's rules to each parent of a path, so a deeper file could not re-include a directory.
 */
export class IgnoreRules {
  /** In reverse order, because the last matching rule wins. */
  private readonly rules: readonly Rule[];
  private readonly base: number;

  /** `directory` is absolute and ends in a slash. */
  constructor(
    file: Buffer | undefined,
    directory: string,
    private readonly ignoresCase: boolean,
    private readonly outer?: IgnoreRules,
  ) {
    const text = this.normaliseCase(file?.toString('latin1') ?? '').replace(/^\xef\xbb\xbf/, '');
    this.rules = text
      .split(/\r?\n|\r$/)
      .flatMap(parseRule)
      .reverse();
    this.base = toByteString(directory).length;
  }

  withFile(file: Buffer | undefined, directory: string): IgnoreRules {
    return file?.length ? new IgnoreRules(file, directory, this.ignoresCase, this) : this;
  }

  /** `location` is absolute. Its parent directory is assumed not to be ignored. */
  ignores(location: string, isDirectory: boolean): boolean {
    const bytes = this.normaliseCase(toByteString(location));
    return this.evaluateRules(bytes, bytes.slice(bytes.lastIndexOf('/') + 1), isDirectory);
  }

  private evaluateRules(location: string, name: string, isDirectory: boolean): boolean {
    let segments: string[] | undefined;
    for (const rule of this.rules) {
      if (rule.onlyDirectories && !isDirectory) continue;
      const matches = rule.path
        ? matchesSequence(rule.path, (segments ??= location.slice(this.base).split('/')), GLOBSTAR)
        : rule.name?.(name);
      if (matches) return rule.ignores;
    }
    return this.outer?.evaluateRules(location, name, isDirectory) ?? false;
  }

  private normaliseCase(bytes: string): string {
    return this.ignoresCase ? foldCase(bytes) : bytes;
  }
}

function parseRule(line: string): Rule[] {
  // Git ends a pattern at a NUL, so a UTF-16 file ignores nothing.
  const trimmed = trimTrailingSpaces(line.split('\0', 1)[0] ?? '');
  if (trimmed === '' || trimmed.startsWith('#')) return [];
  const ignores = !trimmed.startsWith('!');
  const onlyDirectories = trimmed.endsWith('/');
  const pattern = trimmed.slice(ignores ? 0 : 1, onlyDirectories ? -1 : undefined);
  if (!pattern.includes('/')) return [{ ignores, onlyDirectories, name: compileSegment(pattern) }];
  return [{ ignores, onlyDirectories, path: compilePath(pattern.replace(/^\//, '')) }];
}

function trimTrailingSpaces(line: string): string {
  let end = 0;
  for (let index = 0; index < line.length; index++) {
    if (line[index] === '\\') end = ++index + 1;
    else if (line[index] !== ' ') end = index + 1;
  }
  return line.slice(0, end);
}
