import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { createTooLargeError, enforceLimit, type Limits } from '@groundwork/config';
import { getStatsVersion, isWithin, MARKDOWN_FILE, resolveRealDirectory } from '@groundwork/files';
import { IgnoreFilter, isOtherWorktree } from '@groundwork/gitignore';
import type { HandbookDirectories } from '@groundwork/process-docs/contract';
import type { Settings } from './settings';

export interface MarkdownFile {
  /** The displayed path: relative, with `/` separators. */
  readonly path: string;
  readonly realPath: string;
  /** Changes whenever the file does. */
  readonly version: string;
  readonly modifiedMs: number;
}

export interface Warning {
  readonly path: string;
  readonly message: string;
}

export type ScanSettings = Pick<Settings, 'project' | 'limits'>;

interface Entry {
  readonly path: string;
  readonly location: string;
}

/**
 * One traversal of a handbook's directories. It finds each markdown file once, even if several links point to
 * it.
 */
export class DirectoryScan {
  readonly files: MarkdownFile[] = [];
  readonly warnings: Warning[] = [];
  /** The configured directories and files that do not exist. */
  readonly missing: readonly string[];
  readonly ignoreFilter: IgnoreFilter;
  private readonly limits: Limits;
  private readonly seen = new Set<string>();
  private readonly links: Entry[] = [];
  private readonly boundaries: readonly string[];

  /** `watch` is called with each directory before it is read, so that no change is missed. */
  constructor(
    { paths, confinedTo }: HandbookDirectories,
    { project, limits }: ScanSettings,
    private readonly watch: (directory: string) => void,
  ) {
    this.limits = limits;
    this.missing = paths.filter((root) =>
      isDocument(root) ? !existsSync(root) : resolveRealDirectory(root) === undefined,
    );
    const directories = paths.map((root) => (isDocument(root) ? path.dirname(root) : root));
    this.boundaries =
      confinedTo === undefined
        ? directories.flatMap((directory) => resolveRealDirectory(directory) ?? [])
        : [confinedTo];
    // The project's own .gitignore applies even when there is no repository.
    const roots = [project, ...paths].flatMap((root) => (root && resolveRealDirectory(root)) ?? []);
    this.ignoreFilter = new IgnoreFilter(roots);

    const base = findCommonDirectory(directories);
    for (const location of paths) {
      const entry = { path: path.relative(base, location).split(path.sep).join('/'), location };
      if (!this.missing.includes(location)) this.followPath(entry, true);
    }
    // Links are followed last, so that a file that is also reachable directly keeps its own name.
    for (const link of this.links) this.followPath(link, false);
  }

  private followPath(entry: Entry, isConfigured: boolean): void {
    const location = this.tryRead(entry, () => realpathSync.native(entry.location));
    if (location === undefined) return;
    const isDirectory = resolveRealDirectory(location) !== undefined;
    if (!this.boundaries.some((boundary) => isWithin(boundary, location))) {
      this.recordSkipped(
        entry,
        'The link points outside the handbook. Add its target to the handbook directories instead.',
      );
    } else if (!isConfigured && this.ignoreFilter.ignores(location, isDirectory)) {
      this.recordSkipped(
        entry,
        'The link points to a path that git ignores. Add its target to the handbook directories instead.',
      );
    } else if (isDirectory) {
      this.addDirectory({ ...entry, location }, location);
    } else if (!MARKDOWN_FILE.test(entry.path)) {
      return;
    } else if (MARKDOWN_FILE.test(location)) {
      this.watch(path.dirname(location));
      this.addFile({ ...entry, location });
    } else {
      this.recordSkipped(entry, 'The link points to a file that is not markdown.');
    }
  }

  /** `root` is the configured directory, or the link's target, where this walk started. */
  private addDirectory(directory: Entry, root: string): void {
    if (!this.isNew(directory)) return;
    this.watch(directory.location);
    const children =
      this.tryRead(directory, () => readdirSync(directory.location, { withFileTypes: true })) ?? [];
    const hasGitFile = children.some((child) => child.name === '.git' && child.isFile());
    if (hasGitFile && isOtherWorktree(directory.location, root)) return;
    for (const child of children) {
      const { name } = child;
      if (name.startsWith('.') || name === 'node_modules') continue;
      if (child.isFile() && !MARKDOWN_FILE.test(name)) continue;
      const entry = {
        path: path.posix.join(directory.path, name),
        location: path.join(directory.location, name),
      };
      if (this.ignoreFilter.ignores(entry.location, child.isDirectory())) continue;
      if (child.isSymbolicLink()) this.links.push(entry);
      else if (child.isDirectory()) this.addDirectory(entry, root);
      else if (MARKDOWN_FILE.test(name)) this.addFile(entry);
    }
  }

  private addFile(file: Entry): void {
    if (!this.isNew(file)) return;
    const stats = this.tryRead(file, () => statSync(file.location));
    if (!stats?.isFile()) return;
    if (stats.size > this.limits.documentBytes) {
      const { message, suggestion } = createTooLargeError(this.limits, 'documentBytes');
      return this.recordSkipped(file, `${message} ${suggestion}`);
    }
    const { path, location } = file;
    this.files.push({ path, realPath: location, version: getStatsVersion(stats), modifiedMs: stats.mtimeMs });
    enforceLimit(this.limits, 'projectFiles', this.files.length);
  }

  private isNew({ location }: Entry): boolean {
    return this.seen.size < this.seen.add(location).size;
  }

  private tryRead<Result>(entry: Entry, read: () => Result): Result | undefined {
    try {
      return read();
    } catch (error) {
      this.recordSkipped(entry, describeReadError(error));
      return undefined;
    }
  }

  private recordSkipped({ path }: Entry, reason: string): void {
    this.warnings.push({ path: path || '.', message: `Skipped. ${reason}` });
  }
}

/** Includes only the error's code, because its message contains a path on the server. */
export function describeReadError(error: unknown): string {
  const code =
    typeof error === 'object' && error !== null && 'code' in error ? error.code : 'no reason given';
  return `The path cannot be read (${String(code)}).`;
}

function isDocument(location: string): boolean {
  return MARKDOWN_FILE.test(location) && resolveRealDirectory(location) === undefined;
}

function findCommonDirectory(directories: readonly string[]): string {
  let common = directories[0] ?? '';
  const containsAll = (): boolean => directories.every((directory) => isWithin(common, directory));
  while (!containsAll() && common !== path.dirname(common)) common = path.dirname(common);
  return common;
}
