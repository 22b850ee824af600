import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { resolveRealDirectory } from '@groundwork/files';
import { expandPath, getXdgFile, joinPath, listSharedConfigFiles } from './config-paths';
import { type ConfigEntry, isTrue, parseConfig, parseEnvironmentConfig } from './config-syntax';
import type { FileTracker } from './file-tracker';
import { type GitDirectory, isRepository, readBranch } from './git-directory';
import { foldCase, matchesPath, toByteString } from './glob';

const MAX_CONFIG_BYTES = 10_000_000;
/** Git's own limit. */
const MAX_INCLUDE_DEPTH = 10;
/** The depth alone does not bound the work: each file of a checkout could include the next one many times. */
const MAX_INCLUDES = 500;
const USED_KEY = /^(core\.(excludesfile|ignorecase)|extensions\..*|include(if\..*)?\.path|remote\..*\.url)$/;

type UrlTest = (pattern: string) => boolean;

/** The values of git's config that decide which files are ignored, from every scope and with includes followed. */
export class GitConfig {
  readonly excludesFile: string;
  readonly ignoresCase: boolean;
  readonly hashBytes: number;
  private readonly parsedFiles = new Map<string, ConfigEntry[]>();
  private includeCount = 0;

  constructor(
    private readonly worktree: string,
    private readonly gitDirectory: GitDirectory,
    private readonly tracker: FileTracker,
    private readonly env = process.env,
  ) {
    const localFile = path.join(gitDirectory.commonDir, 'config');
    // Git reads the repository's format from this one file, without its includes.
    const format = this.parseFile(localFile);
    const files = [...listSharedConfigFiles(env).map((file) => joinPath(worktree, file)), localFile];
    if (isEnabled(format, 'extensions.worktreeconfig'))
      files.push(path.join(gitDirectory.gitDir, 'config.worktree'));

    // "hasconfig" sees the remotes of every scope, including those that are read after it.
    const urls = new Set(
      this.readAll(files, () => false).flatMap(({ key, value }) =>
        key.startsWith('remote.') && value !== undefined ? [toByteString(value)] : [],
      ),
    );
    const entries = this.readAll(files, (pattern) => urls.values().some((url) => matchesPath(pattern, url)));
    this.excludesFile = this.findExcludesFile(entries);
    this.ignoresCase = isEnabled(entries, 'core.ignorecase');
    this.hashBytes = findEntry(format, 'extensions.objectformat')?.value === 'sha256' ? 32 : 20;
  }

  private findExcludesFile(entries: readonly ConfigEntry[]): string {
    for (const { key, value } of entries.toReversed()) {
      if (key !== 'core.excludesfile' || value === undefined) continue;
      const required = value.replace(/^:\(optional\)/, '');
      const file = joinPath(this.worktree, expandPath(required, this.env));
      this.tracker.track(file);
      if (required === value || existsSync(file)) return file;
    }
    return getXdgFile('ignore', this.env);
  }

  private readAll(files: readonly string[], hasUrl: UrlTest): ConfigEntry[] {
    this.includeCount = 0;
    return [
      ...files.flatMap((file) => this.expandIncludes(this.parseFile(file), [file], hasUrl)),
      ...this.expandIncludes(parseEnvironmentConfig(this.env), [], hasUrl),
    ];
  }

  /** `chain` is the file that holds `entries`, then the files that included it. */
  private expandIncludes(
    entries: readonly ConfigEntry[],
    chain: readonly string[],
    hasUrl: UrlTest,
  ): ConfigEntry[] {
    const [source = ''] = chain;
    return entries.flatMap((entry) => {
      const include = /^include(?:if\.(.*))?\.path$/.exec(entry.key);
      if (!include) return [entry];
      if (!entry.value || chain.length > MAX_INCLUDE_DEPTH || this.includeCount >= MAX_INCLUDES) return [];
      if (include[1] !== undefined && !this.isConditionMet(include[1], source, hasUrl)) return [];
      const file = joinPath(path.dirname(source), expandPath(entry.value, this.env));
      if (chain.includes(file)) return [];
      this.includeCount++;
      return this.expandIncludes(this.parseFile(file), [file, ...chain], hasUrl);
    });
  }

  private isConditionMet(condition: string, source: string, hasUrl: UrlTest): boolean {
    const [, keyword, pattern = ''] =
      /^(gitdir|gitdir\/i|onbranch|hasconfig:remote\.\*\.url):(.*)$/.exec(condition) ?? [];
    if (keyword === undefined) return false;
    if (keyword.startsWith('hasconfig')) return hasUrl(toByteString(pattern));
    const glob = pattern.endsWith('/') ? `${pattern}**` : pattern;
    if (keyword !== 'onbranch') return this.matchesGitDirectory(glob, source, keyword === 'gitdir/i');
    const branch = readBranch(this.gitDirectory, this.tracker);
    return branch !== undefined && matchesPath(toByteString(glob), branch);
  }

  private matchesGitDirectory(pattern: string, source: string, ignoresCase: boolean): boolean {
    if (!isRepository(this.gitDirectory)) return false;
    const expanded = expandPath(pattern, this.env);
    const anchored =
      expanded.startsWith('./') && existsSync(source)
        ? escapeGlob(path.dirname(realpathSync.native(source))) + expanded.slice(1)
        : expanded;
    const globs = path.isAbsolute(anchored) ? [anchored, resolveLiteralPrefix(anchored)] : [`**/${anchored}`];
    const { gitDir } = this.gitDirectory;
    const normalize = (text: string): string =>
      ignoresCase ? foldCase(toByteString(text)) : toByteString(text);
    return [gitDir, resolveRealDirectory(gitDir) ?? gitDir].some((directory) =>
      globs.some((glob) => matchesPath(normalize(glob), normalize(directory))),
    );
  }

  private parseFile(file: string): ConfigEntry[] {
    return this.parsedFiles.getOrInsertComputed(file, () =>
      parseConfig(this.tracker.read(file, MAX_CONFIG_BYTES)?.toString() ?? '').filter(({ key }) =>
        USED_KEY.test(key),
      ),
    );
  }
}

function findEntry(entries: readonly ConfigEntry[], key: string): ConfigEntry | undefined {
  return entries.findLast((entry) => entry.key === key);
}

function isEnabled(entries: readonly ConfigEntry[], key: string): boolean {
  const entry = findEntry(entries, key);
  return entry !== undefined && isTrue(entry.value);
}

/**
 * Git also matches the symlinked path through which the user entered a worktree. Only the real path is known
 * here.
 */
function resolveLiteralPrefix(glob: string): string {
  return glob.replace(/^[^*?[\\]+(?=\/)/, (prefix) =>
    /\/\.{0,2}(\/|$)/.test(prefix) ? prefix : escapeGlob(resolveRealDirectory(prefix) ?? prefix),
  );
}

function escapeGlob(literal: string): string {
  return literal.replace(/[*?[\\]/g, '\\$&');
}
