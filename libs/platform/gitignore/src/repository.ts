import path from 'node:path';
import { readPlainFile } from '@groundwork/files';
import { FileTracker, getFileVersion, MAX_IGNORE_FILE_BYTES } from './file-tracker';
import { GitConfig } from './git-config';
import { locateGitDirectory } from './git-directory';
import { parseTrackedPaths } from './git-index';
import { toByteString } from './glob';
import { IgnoreRules } from './ignore-rules';

const MAX_INDEX_BYTES = 200_000_000;

/**
 * A repository's ignore rules and tracked paths, read from its files. Git is never run, because a checkout's
 * config can make it start any program.
 */
export class Repository {
  readonly rules: IgnoreRules;
  readonly tracker = new FileTracker();
  private readonly index: string;
  private readonly hashBytes: number;
  private readonly trackedResults = new Map<string, boolean>();
  private tracked?: { readonly version: string; readonly paths: readonly string[] };

  /** `top` is absolute and ends in a slash. It need not hold a repository. */
  constructor(readonly top: string) {
    const gitDirectory = locateGitDirectory(top);
    const { excludesFile, ignoresCase, hashBytes } = new GitConfig(top, gitDirectory, this.tracker);
    const [userRules, localRules] = [excludesFile, `${gitDirectory.commonDir}/info/exclude`].map((file) =>
      this.tracker.read(file, MAX_IGNORE_FILE_BYTES),
    );
    this.rules = new IgnoreRules(userRules, top, ignoresCase).withFile(localRules, top);
    this.index = path.join(gitDirectory.gitDir, 'index');
    this.hashBytes = hashBytes;
  }

  /** Git never ignores what it tracks. A directory is tracked when a file in it is. */
  tracks(location: string, isDirectory: boolean): boolean {
    const relativePath = toByteString(location.slice(this.top.length)) + (isDirectory ? '/' : '');
    const isTracked = this.isInIndex(relativePath);
    this.trackedResults.set(relativePath, isTracked);
    return isTracked;
  }

  /** Whether the ignore rules or an earlier result of `tracks` are outdated. */
  hasChanged(): boolean {
    if (this.tracker.hasChanged()) return true;
    if (!this.tracked || this.tracked.version === getFileVersion(this.index)) return false;
    this.tracked = undefined;
    return [...this.trackedResults].some(
      ([relativePath, isTracked]) => this.isInIndex(relativePath) !== isTracked,
    );
  }

  private isInIndex(relativePath: string): boolean {
    const { paths } = (this.tracked ??= {
      version: getFileVersion(this.index),
      paths: parseTrackedPaths(readPlainFile(this.index, MAX_INDEX_BYTES), this.hashBytes),
    });
    let low = 0;
    for (let high = paths.length; low < high;) {
      const middle = (low + high) >>> 1;
      if ((paths[middle] ?? '') < relativePath) low = middle + 1;
      else high = middle;
    }
    if (!relativePath.endsWith('/')) return paths[low] === relativePath;
    return paths[low]?.startsWith(relativePath) ?? false;
  }
}
