import path from 'node:path';
import { GLOBSTAR, matchesSequence } from '@groundwork/gitignore';
import { matchesPattern } from '@groundwork/text';

const URL_OR_TAG = /\b[a-z]{2,10}:\/\/\S+|\bwww\.\S+|<\/?\w+ ?\/?>/gi;
const PATH = /(?<![\p{L}\p{N}_@.*/:$~-])[\p{L}\p{N}_.*/-]{3,200}/gu;
const HAS_EXTENSION = /[^/.]\.[a-z][a-z\d]{0,9}$/;
/** Without a directory, `a.b` is more often a property or a host than a file. */
const FILE_NAME =
  /^([\w*.-]+\.([cm]?[jt]sx?|json|ya?ml|toml|xml|ini|cfg|conf|py|go|rs|rb|java|kts?|cs|cpp|[ch]|php|swift|sh|sql|tf|proto|s?css|html|vue|gradle|lock)|Dockerfile|Makefile)$/;
/** Next.js and Node.js are not files. */
const LIBRARY_NAME = /^[A-Z][a-z\d]*\.js$/;

/** Returns the files, directories and globs in `text`. Outside backticks, "and/or" is not a directory. */
export function extractPaths(text: string): string[] {
  return text
    .replace(URL_OR_TAG, ' ')
    .split('`')
    .flatMap((part, index) =>
      (part.match(PATH) ?? [])
        .map((word) => word.replace(/\.+$/, '').replace(/^\*\*([^/].*)\*\*$/, '$1'))
        .filter((word) => isPath(word, index % 2 === 1)),
    );
}

function isPath(word: string, isCode: boolean): boolean {
  if (!/\p{L}/u.test(word)) return false;
  if (!word.includes('/')) return FILE_NAME.test(word) && !LIBRARY_NAME.test(word);
  if (/^[\w.-]+\.(com|org|io|net|dev)\//.test(word)) return false;
  // `/api/v1/users` is a route, and `dd/mm/yyyy` a format.
  if (/^\/|\byyyy\b/i.test(word)) return HAS_EXTENSION.test(word);
  return isCode || HAS_EXTENSION.test(word) || /\/\**$/.test(word);
}

/** Returns the path relative to the project's root, without `./` or a trailing `/`. */
export function normalisePath(rawPath: string): string {
  return path.posix
    .normalize(rawPath.replaceAll('\\', '/'))
    .replace(/^\/|\/$/g, '')
    .normalize('NFC');
}

/**
 * Scores how closely `pattern`, a path that a record names, matches `file`: 1 for an exact match, and 0 for
 * none.
 */
export function scorePathMatch(pattern: string, file: string): number {
  if (pattern === file) return 1;
  const isFileName = !pattern.includes('/') && FILE_NAME.test(pattern);
  const steps = [...(isFileName ? ['**'] : []), ...pattern.split('/'), '**'].map((part) =>
    part === '**' ? GLOBSTAR : (name: string) => matchesPattern(part, name),
  );
  if (matchesSequence(steps, file.split('/'), GLOBSTAR)) {
    // A deeper directory is more specific, so it scores higher.
    return 0.9 - 0.15 / pattern.split('/').length;
  }
  return pattern.startsWith(`${file}/`) || file.endsWith(`/${pattern}`) || pattern.endsWith(`/${file}`)
    ? 0.7
    : 0;
}
