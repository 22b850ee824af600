import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { resolveRealDirectory } from '@groundwork/files';
import { type Change, type File, type Files, isSameFile, type Repository } from '@groundwork/git';
import { isSecretFile } from '@groundwork/secrets';
import { isInsideProject, listParentDirectories } from './project-path';
import { enforceProjectSize, type SizeLimits } from './project-size';

const IGNORED_PATTERNS = ['node_modules', '__pycache__', '.pytest_cache', '.venv', '.wrangler', '.DS_Store'];

/** Reads and writes a project's files on disk. It never follows a symbolic link. */
export class ProjectDirectory {
  constructor(readonly root: string) {}

  /**
   * Reads the files that git does not ignore, except secret files, plus those of `trackedPaths` that exist.
   * git does not descend into nested repositories, so only their paths are returned.
   */
  async scan(
    repository: Repository,
    limits: SizeLimits,
    trackedPaths: readonly string[] = [],
  ): Promise<{ files: Files; repositories: string[] }> {
    const unignoredPaths = await repository.listUnignoredPaths(this.root, IGNORED_PATTERNS);
    const names = [
      ...new Set([
        ...trackedPaths,
        ...unignoredPaths.filter((name) => isInsideProject(name) && !isSecretFile(name)),
      ]),
    ];
    enforceProjectSize(limits, names.length, 0);
    const stats = names.map((name) => this.getStats(name));
    enforceProjectSize(
      limits,
      0,
      stats.reduce((sum, entry) => sum + (entry?.size ?? 0), 0),
    );
    const repositories = names.filter(
      (name, index) => stats[index]?.isDirectory() && this.getStats(`${name}/.git`),
    );
    return { files: this.readAll(names), repositories };
  }

  isEmpty(): boolean {
    return (
      resolveRealDirectory(this.root) !== undefined &&
      readdirSync(this.root).every((name) => name === '.DS_Store')
    );
  }

  readAll(names: Iterable<string>): Files {
    return new Map(
      [...names].flatMap((name): [string, File][] => {
        const file = this.read(name);
        return file ? [[name, file]] : [];
      }),
    );
  }

  /** Lists the direct children of `directory`, which is "." for the root. */
  list(directory: string): string[] {
    if (!this.getStats(directory)?.isDirectory()) return [];
    return readdirSync(this.resolvePath(directory)).map((name) => path.posix.join(directory, name));
  }

  /** Returns whether writing a file at `name` would replace an existing entry. */
  isOccupied(name: string): boolean {
    return !this.hasPlainAncestors(name) || this.getStats(name) !== undefined;
  }

  /** Writes `files` into a new directory. Existing entries are kept. */
  populate(files: Files): void {
    for (const [name, file] of files)
      if (!this.isOccupied(name)) writeEntry(this.ensureParentDirectory(name), file);
  }

  /**
   * Applies each change whose file still equals `before`, so a concurrent user edit is kept. Each file is
   * written to `tempFile` and renamed, so the update can be repeated after a crash.
   */
  update(changes: readonly Change[], tempFile: string): void {
    for (const { path: name, before, after } of changes) {
      if (before ? !isSameFile(this.read(name), before) : this.isOccupied(name)) continue;
      if (after) {
        rmSync(tempFile, { force: true });
        writeEntry(tempFile, after);
        renameSync(tempFile, this.ensureParentDirectory(name));
      } else {
        rmSync(this.resolvePath(name));
        this.removeEmptyAncestors(name);
      }
    }
  }

  private removeEmptyAncestors(name: string): void {
    try {
      for (const directory of listParentDirectories(name).reverse()) rmdirSync(this.resolvePath(directory));
    } catch {
      // This directory is not empty, so neither are its ancestors.
    }
  }

  private read(name: string): File | undefined {
    const stats = this.getStats(name);
    if (stats?.isSymbolicLink())
      return { kind: 'link', content: readlinkSync(this.resolvePath(name), 'buffer') };
    if (!stats?.isFile()) return undefined;
    return {
      kind: stats.mode & 0o100 ? 'executable' : 'plain',
      content: readFileSync(this.resolvePath(name)),
    };
  }

  private getStats(name: string): Stats | undefined {
    return this.hasPlainAncestors(name)
      ? lstatSync(this.resolvePath(name), { throwIfNoEntry: false })
      : undefined;
  }

  /** Returns whether every ancestor of `name` is either a real directory or missing. */
  private hasPlainAncestors(name: string): boolean {
    return listParentDirectories(name).every(
      (directory) => lstatSync(this.resolvePath(directory), { throwIfNoEntry: false })?.isDirectory() ?? true,
    );
  }

  private ensureParentDirectory(name: string): string {
    mkdirSync(path.dirname(this.resolvePath(name)), { recursive: true });
    return this.resolvePath(name);
  }

  private resolvePath(name: string): string {
    return path.join(this.root, name);
  }
}

function writeEntry(target: string, { kind, content }: File): void {
  if (kind === 'link') symlinkSync(content, target);
  else writeFileSync(target, content, { flag: 'wx', mode: kind === 'executable' ? 0o777 : 0o666 });
}
