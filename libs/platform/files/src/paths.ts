import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';

/** Compares the paths lexically. The caller must resolve symlinks first if they matter. */
export function isWithin(directory: string, candidate: string): boolean {
  const relative = path.relative(directory, candidate);
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
}

/** Also expands a leading `~`, because MCP clients start a server without a shell. */
export function resolvePath(base: string, inputPath: string): string {
  return path.resolve(base, inputPath.replace(/^~(?=$|\/)/, homedir));
}

export function isRootOrHome(realPath: string): boolean {
  return (
    realPath === path.parse(realPath).root || (existsSync(homedir()) && realPath === realpathSync(homedir()))
  );
}
