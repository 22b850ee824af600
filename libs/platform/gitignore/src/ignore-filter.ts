import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { FileTracker } from './file-tracker';
import { IgnoreScope, readIgnoreFile } from './ignore-scope';
import type { Repository } from './repository';

/** Tests paths in any order against git's ignore rules. It reads each directory's rules once. */
export class IgnoreFilter {
  private readonly roots: readonly string[];
  private readonly scopes = new Map<string, IgnoreScope | undefined>();
  private readonly repositories = new Set<Repository>();
  private readonly tracker = new FileTracker();

  /** `roots` are the real paths of directories that the user chose. A root is never ignored. */
  constructor(roots: readonly string[]) {
    this.roots = roots.map((root) => path.join(root, '/'));
  }

  /** `location` is under a root, and its parent directory is a real path. */
  ignores(location: string, isDirectory: boolean): boolean {
    if (this.roots.includes(path.join(location, '/'))) return false;
    return !this.getScope(path.join(location, '../'))?.resolveEntry(location, isDirectory);
  }

  /**
   * Whether an earlier result may be outdated. The caller's directory watcher must detect a new `.gitignore`
   * below a root.
   */
  hasChanged(): boolean {
    return this.tracker.hasChanged() || this.repositories.values().some((entry) => entry.hasChanged());
  }

  private getScope(directory: string): IgnoreScope | undefined {
    return this.scopes.getOrInsertComputed(directory, () => {
      const isBelowRoot = this.roots.some((root) => root !== directory && directory.startsWith(root));
      let inherited = isBelowRoot
        ? this.getScope(path.join(directory, '../'))?.resolveEntry(directory.slice(0, -1), true)
        : undefined;
      if (!isBelowRoot || (this.roots.includes(directory) && inherited?.isIgnored !== false))
        inherited = IgnoreScope.inherit(directory);
      if (!inherited) return undefined;

      const ignoreFile = `${directory}.gitignore`;
      const hasIgnoreFile = existsSync(ignoreFile);
      if (hasIgnoreFile || this.roots.some((root) => root.startsWith(directory)))
        this.tracker.track(ignoreFile);
      const rules = hasIgnoreFile ? readIgnoreFile(directory) : undefined;
      const scope = inherited.enter(directory, rules, existsSync(`${directory}.git`));
      this.repositories.add(scope.repository);
      return this.roots.includes(directory) && ignoresAllEntries(scope, directory)
        ? scope.withoutRules()
        : scope;
    });
  }
}

/** `docs/*`, or `*` in the directory's own `.gitignore`, is another way to ignore the directory itself. */
function ignoresAllEntries(scope: IgnoreScope, directory: string): boolean {
  // No file name contains a NUL, so only a rule that matches every name matches this one.
  if (scope.resolveEntry(`${directory}\0`, false)) return false;
  try {
    return readdirSync(directory, { withFileTypes: true }).every(
      (entry) =>
        entry.name.startsWith('.') || !scope.resolveEntry(directory + entry.name, entry.isDirectory()),
    );
  } catch {
    return false;
  }
}
