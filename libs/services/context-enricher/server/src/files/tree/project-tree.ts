import { type Dirent, lstatSync, readdirSync, statfsSync, type Stats } from 'node:fs';
import { enforceLimit } from '@groundwork/config';
import { DirectoryWatcher, getStatsVersion, resolveRealDirectory } from '@groundwork/files';
import { IgnoreScope, isOtherWorktree, readIgnoreFile, type Repository } from '@groundwork/gitignore';
import type { Settings } from '../../settings';
import { hasBinaryExtension, isSkippedByName, type OmissionReason } from './skipped-files';

/**
 * Maps each file's relative path, with `/` separators, to a version string that changes whenever the file
 * does.
 */
export type FileVersions = ReadonlyMap<string, string>;

export interface ProjectSettings extends Pick<Settings, 'home' | 'limits'> {
  /** A real path. */
  readonly root: string;
}

interface Directory {
  readonly inherited: IgnoreScope;
  /**
   * The inputs of the subdirectories' scopes: the inode, the ignore file, and whether the directory is a
   * repository.
   */
  readonly identity: string;
  readonly scope: IgnoreScope;
  readonly files: string[];
  /** The scope that each subdirectory inherits. */
  readonly directories: Map<string, IgnoreScope>;
}

const VERSION_CONTROL = new Set(['.git', '.hg', '.svn', '.jj']);

/**
 * Linux's file system types for NFS, SMB, CIFS, 9P, FUSE, VirtualBox and Ceph, where remote edits raise no
 * event.
 */
const SHARED_MOUNTS = new Set([
  0x6969, 0xfe534d42, 0xff534d42, 0x01021997, 0x65735546, 0x786f4256, 0x00c36400,
]);

/** The indexable files of a project. Each call sees the current state of the disk. */
export class ProjectTree {
  /** The text files and directories that git does not ignore, and that are not indexed. */
  readonly skipped = new Map<string, OmissionReason>();
  private readonly base: string;
  /** Keyed by relative path, which is empty or ends in a slash. */
  private readonly directories = new Map<string, Directory>();
  private readonly repositories = new Map<string, Repository>();
  private versions = new Map<string, string>();
  private published: FileVersions = new Map();
  private stateDirectory?: string;
  private watch?: DirectoryWatcher;

  constructor(private readonly settings: ProjectSettings) {
    const { root } = settings;
    this.base = root.endsWith('/') ? root : `${root}/`;
  }

  /** Returns the same map until a file changes. */
  files(): FileVersions {
    try {
      if (this.refresh()) this.publish();
      return this.published;
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Repeats an old scan, because a change through a hard link or a memory map raises no event. */
  recheck(): void {
    if (!this.watch?.isScanExpired()) return;
    this.close();
    try {
      this.files();
    } catch {
      // The next call gets the same error, and reports it to its caller.
    }
  }

  close(): void {
    this.watch?.close();
    this.watch = undefined;
  }

  private refresh(): boolean {
    const { watch } = this;
    if (
      !watch ||
      watch.mayHaveMissedChanges() ||
      [...this.repositories.values()].some((repository) => repository.hasChanged())
    ) {
      this.scanAll();
      return true;
    }
    const changed = watch.takeChanged().sort();
    if (changed.length > 0) this.resolveStateDirectory();
    for (const location of changed) {
      const path = location.slice(this.base.length);
      const directory = this.directories.get(path);
      if (directory) this.scan(path, directory.inherited, watch);
    }
    return changed.length > 0;
  }

  private scanAll(): void {
    this.close();
    const watch = (this.watch = new DirectoryWatcher([this.base]));
    if (isSharedMount(this.base)) watch.switchToPolling();
    for (const record of [this.directories, this.repositories, this.skipped]) record.clear();
    this.versions = new Map();
    this.resolveStateDirectory();
    this.scan('', IgnoreScope.inherit(this.base), watch);
    watch.markScanned();
  }

  /** The state directory may be inside the project, and may not exist until the index is written. */
  private resolveStateDirectory(): void {
    const { home } = this.settings;
    this.stateDirectory = `${resolveRealDirectory(home) ?? home}/`;
  }

  private publish(): void {
    const { versions, published } = this;
    let isSame = versions.size === published.size;
    for (const [path, version] of versions) if (!(isSame &&= published.get(path) === version)) break;
    if (!isSame) this.published = new Map(versions);
  }

  /** Reads one directory, and the subdirectories that are new or whose rules have changed. */
  private scan(path: string, inherited: IgnoreScope, watch: DirectoryWatcher): void {
    const location = this.base + path;
    const stats = tryLstat(location.slice(0, -1) || '/');
    if (!stats?.isDirectory() || location === this.stateDirectory) return this.removeDirectory(path, watch);
    // Watch before reading, so that no change is missed. The old watcher may be on a directory that was
    // deleted.
    watch.remove(location);
    watch.add(location);

    const allEntries = tryReadDirectory(location);
    const hasGitFile = allEntries?.some((entry) => entry.name === '.git' && entry.isFile());
    const entries = hasGitFile && isOtherWorktree(location, this.base) ? [] : (allEntries ?? []);
    const previous = this.directories.get(path);
    const directory = this.enter(path, inherited, stats, entries);
    this.directories.set(path, directory);
    this.removeFiles(previous);
    if (!allEntries) {
      directory.files.push(path || './');
      this.skipped.set(path || './', 'unreadable');
    }
    for (const entry of entries) {
      this.addEntry(path + entry.name, entry, directory);
      enforceLimit(this.settings.limits, 'projectFiles', this.versions.size);
    }

    for (const child of previous?.directories.keys() ?? [])
      if (!directory.directories.has(child)) this.removeDirectory(child, watch);
    for (const [child, scope] of directory.directories) {
      if (this.directories.get(child)?.inherited !== scope) this.scan(child, scope, watch);
    }
  }

  private enter(path: string, inherited: IgnoreScope, { ino }: Stats, entries: readonly Dirent[]): Directory {
    const location = this.base + path;
    const hasEntry = (entryName: string): boolean => entries.some(({ name }) => name === entryName);
    const ignoreFile = hasEntry('.gitignore') ? readIgnoreFile(location) : undefined;
    const hasDotGit = hasEntry('.git');
    const identity = `${ino} ${hasDotGit} ${ignoreFile?.toString('latin1') ?? ''}`;

    const previous = this.directories.get(path);
    const scope =
      previous?.identity === identity && previous.inherited === inherited
        ? previous.scope
        : inherited.enter(location, ignoreFile, hasDotGit);
    if (scope.repository !== inherited.repository || path === '')
      this.repositories.set(path, scope.repository);
    else this.repositories.delete(path);
    return { inherited, identity, scope, files: [], directories: new Map() };
  }

  /**
   * Links are skipped: a target in the project is found under its own path, and any other must not be read.
   */
  private addEntry(path: string, entry: Dirent, directory: Directory): void {
    const isDirectory = entry.isDirectory();
    if (VERSION_CONTROL.has(entry.name)) return;
    if (!isDirectory && (!entry.isFile() || hasBinaryExtension(path))) return;

    const location = this.base + path;
    const scope = directory.scope.resolveEntry(location, isDirectory);
    if (!scope) return;
    if (isDirectory) {
      directory.directories.set(`${path}/`, scope);
      return;
    }

    const stats = tryLstat(location);
    directory.files.push(path);
    if (isSkippedByName(path)) this.skipped.set(path, 'name');
    else if (!stats?.isFile()) this.skipped.set(path, 'unreadable');
    else if (stats.size > this.settings.limits.sourceFileBytes) this.skipped.set(path, 'size');
    else this.versions.set(path, getStatsVersion(stats));
  }

  private removeDirectory(path: string, watch: DirectoryWatcher): void {
    const directory = this.directories.get(path);
    this.directories.delete(path);
    this.repositories.delete(path);
    watch.remove(this.base + path);
    this.removeFiles(directory);
    for (const child of directory?.directories.keys() ?? []) this.removeDirectory(child, watch);
  }

  private removeFiles(directory: Directory | undefined): void {
    for (const file of directory?.files ?? []) {
      this.versions.delete(file);
      this.skipped.delete(file);
    }
  }
}

function isSharedMount(location: string): boolean {
  try {
    return SHARED_MOUNTS.has(statfsSync(location).type);
  } catch {
    return true;
  }
}

function tryLstat(location: string): Stats | undefined {
  try {
    return lstatSync(location);
  } catch {
    return undefined;
  }
}

function tryReadDirectory(location: string): Dirent[] | undefined {
  try {
    return readdirSync(location, { withFileTypes: true });
  } catch {
    return undefined;
  }
}
