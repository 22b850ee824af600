import { stripVTControlCharacters } from 'node:util';
import { maskSecrets } from '@groundwork/secrets';

const MAX_QUERY_LENGTH = 300;
const MAX_LINE_LENGTH = 1000;
/** Stack frames and quoted source lines, which contain the user's code. */
const TRACE = /^(at\s|File "|Traceback |>?\s*\d+\s*\||[\^~|\s]+$|goroutine \d)/;
/** Patterns for the line with the error message, most reliable first. */
const MESSAGE_PATTERNS = [
  /^(Uncaught |Caused by: )?[\w.$]*(Error|Exception)\b( \[\w+\])?:/,
  /\b(error|panic|fatal)\b[^:]{0,20}:/i,
  /error|fail|cannot/i,
];

const PRIVATE_PATTERNS = [
  /\b[a-z][a-z0-9+.-]*:\/\/[^\s'"`]*/gi,
  /\[secret\]/g,
  // A quoted path may contain spaces.
  /(['"`])(?:[a-z]:[\\/]|~?[\\/]|\.{1,2}[\\/])[^'"`]*\1/gi,
  // A directory in the middle of an unquoted path may contain spaces too.
  /(?<![\w@.-])(?:[a-z]:|~|\.{1,2})?(?:[\\/](?:[^\s\\/'"`:]+(?: [^\s\\/'"`:]+){0,3}(?=[\\/])|[^\s\\/'"`]*))+/gi,
  /(?<![\w@./\\-])[\w.-]+(?:[\\/][\w.@-]+)*[\\/][\w.-]+\.[a-z]{1,5}\b[:(\d,)]*/gi,
  /(?<![\w@./\\-])[\w.-]+(?:[\\/][\w.@-]+){2,}/g,
  /[\w.-]+\.[a-z]{1,5}[:(]\d+[:\d,)]*/gi,
  /[\w.+-]+@[\w-]+\.[a-z][\w.-]*/gi,
  /\b\d{1,3}(\.\d{1,3}){3}(:\d+)?/g,
  /\b[\w.-]+\.(internal|local|corp|lan)\b(:\d+)?/gi,
  /\b[\da-f]{8}(-?[\da-f]{4}){2,}[\da-f]*\b/gi,
];

/**
 * Returns the error message in `output`, without secrets, paths, addresses or ids of this user and machine.
 */
export function createErrorQuery(output: string, localDirectories: readonly string[] = []): string {
  const lines = maskSecrets(stripVTControlCharacters(output))
    .split(/[\r\n]+/)
    .map((line) => line.trim().slice(0, MAX_LINE_LENGTH))
    .filter((line) => line && !TRACE.test(line));
  const message =
    MESSAGE_PATTERNS.map((pattern) => lines.find((line) => pattern.test(line))).find(Boolean) ??
    lines[0] ??
    '';
  const anonymous = localDirectories.reduce((text, directory) => text.replaceAll(directory, '/'), message);
  const query = PRIVATE_PATTERNS.reduce((text, pattern) => text.replace(pattern, ' '), anonymous)
    .replace(/(['"`])\s*\1|\(\s*\)/g, ' ')
    .replace(/\s+/g, ' ')
    .replace(/^[\s:-]+|[\s:,(-]+$/g, '');
  return /\p{L}{2}/u.test(query) ? query.slice(0, MAX_QUERY_LENGTH) : '';
}
