import { existsSync, readFileSync } from 'node:fs';

/** Reads the JSON lines that a fake has appended to a file, except an incomplete last line. */
export function readInvocationLog(file: string): unknown[] {
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  return lines.map((line): unknown => JSON.parse(line));
}
