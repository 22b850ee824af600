import { createRequire } from 'node:module';
import path from 'node:path';

/** Returns the path of a file or directory that is installed with the bundle. */
export function resolvePackagePath(
  entry: 'bin/groundwork.js' | 'docs' | 'runners' | 'templates',
  ...segments: string[]
): string {
  return path.join(path.dirname(createRequire(import.meta.url).resolve('#package')), entry, ...segments);
}
