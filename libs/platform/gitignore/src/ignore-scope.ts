import { existsSync } from 'node:fs';
import path from 'node:path';
import { readUnlinkedFile } from '@groundwork/files';
import { MAX_IGNORE_FILE_BYTES } from './file-tracker';
import { isRepository, locateGitDirectory } from './git-directory';
import { IgnoreRules } from './ignore-rules';
import { Repository } from './repository';

/** The ignore rules in force at one point of a directory walk. Each `directory` is a real path that ends in a slash. */
export class IgnoreScope {
  private constructor(
    readonly repository: Repository,
    /** Undefined inside an ignored directory, where only tracked files count. */
    private readonly rules: IgnoreRules | undefined,
  ) {}

  /** The scope that `directory` inherits from its repository and from the directories above it. */
  static inherit(directory: string): IgnoreScope {
    const ancestors: string[] = [];
    let top = directory;
    while (!existsSync(`${top}.git`) && top !== '/') {
      top = path.join(top, '../');
      ancestors.unshift(top);
    }
    if (existsSync(`${top}.git`)) {
      const repository = new Repository(top);
      let { rules } = repository;
      const isReached = ancestors.every((ancestor, depth) => {
        repository.tracker.track(`${ancestor}.gitignore`);
        rules = rules.withFile(readIgnoreFile(ancestor), ancestor);
        return !rules.ignores((ancestors[depth + 1] ?? directory).slice(0, -1), true);
      });
      if (isReached) return new IgnoreScope(repository, rules);
    }
    // The caller requested an ignored directory, such as a dependency, so the rules above it do not apply.
    const repository = new Repository(directory);
    return new IgnoreScope(repository, repository.rules);
  }

  get isIgnored(): boolean {
    return this.rules === undefined;
  }

  /** The scope of the entries of `directory`, which inherits this scope. A nested repository has its own rules. */
  enter(directory: string, ignoreFile: Buffer | undefined, hasDotGit: boolean): IgnoreScope {
    const gitDirectory = hasDotGit && directory !== this.repository.top && locateGitDirectory(directory);
    const isNested = gitDirectory && isRepository(gitDirectory);
    // "git init" and "git clone" write HEAD after they create the directory.
    if (gitDirectory && !isNested) this.repository.tracker.track(path.join(gitDirectory.gitDir, 'HEAD'));
    const repository = isNested ? new Repository(directory) : this.repository;
    return new IgnoreScope(
      repository,
      (isNested ? repository.rules : this.rules)?.withFile(ignoreFile, directory),
    );
  }

  withoutRules(): IgnoreScope {
    return new IgnoreScope(this.repository, new IgnoreRules(undefined, '/', false));
  }

  /** The scope that an entry inherits, or undefined if git ignores it. `location` does not end in a slash. */
  resolveEntry(location: string, isDirectory: boolean): IgnoreScope | undefined {
    if (this.rules?.ignores(location, isDirectory) === false) return this;
    return this.repository.tracks(location, isDirectory)
      ? new IgnoreScope(this.repository, undefined)
      : undefined;
  }
}

/** Like git, this does not follow a `.gitignore` that is a symbolic link. */
export function readIgnoreFile(directory: string): Buffer | undefined {
  return readUnlinkedFile(`${directory}.gitignore`, MAX_IGNORE_FILE_BYTES);
}
