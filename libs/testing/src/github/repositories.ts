import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { createTempDirectory } from '../temp-directory';

export const GIT_ENVIRONMENT = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
};

/** Runs git with none of this machine's settings, and returns its stdout, trimmed. */
export function runGitSync(cwd: string, args: readonly string[], input?: string): string {
  return execFileSync('git', args, { cwd, input, env: GIT_ENVIRONMENT, stdio: 'pipe' }).toString().trim();
}

export interface TextFile {
  readonly path: string;
  readonly content: string;
}

/** Bare repositories, by `owner/name`, which is read without regard to case. */
export class Repositories {
  readonly root = createTempDirectory();

  getDirectory(name: string): string {
    return path.join(this.root, `${name.toLowerCase()}.git`);
  }

  has(name: string): boolean {
    return existsSync(this.getDirectory(name));
  }

  git(name: string, ...args: string[]): string {
    return runGitSync(this.getDirectory(name), args);
  }

  create(name: string, defaultBranch = 'main'): void {
    mkdirSync(this.getDirectory(name), { recursive: true });
    this.git(name, 'init', '--bare', `--initial-branch=${defaultBranch}`);
    // As on GitHub, which also lets a push be forced.
    this.git(name, 'config', 'uploadpack.allowFilter', 'true');
    this.git(name, 'config', 'uploadpack.allowReachableSHA1InWant', 'true');
    this.git(name, 'config', 'receive.fsckObjects', 'true');
  }

  /** As `push_files` does: an empty repository first gets an empty README, and a new branch starts at the default one. */
  commit(name: string, branch: string, message: string, files: readonly TextFile[]): string {
    const defaultBranch = this.git(name, 'symbolic-ref', '--short', 'HEAD');
    if (!this.getHead(name, defaultBranch))
      this.append(name, defaultBranch, '', 'Initial commit', [{ path: 'README.md', content: '' }]);
    return this.append(
      name,
      branch,
      this.getHead(name, branch) || this.getHead(name, defaultBranch),
      message,
      files,
    );
  }

  /** Empty when there is no such branch. */
  getHead(name: string, branch: string): string {
    return this.git(name, 'for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`);
  }

  private append(
    name: string,
    branch: string,
    parent: string,
    message: string,
    files: readonly TextFile[],
  ): string {
    const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;
    const stream = [
      `commit refs/heads/${branch}\ncommitter Test <test@example.com> now\n${data(message)}`,
      parent && `from ${parent}\n`,
      ...files.map((file) => `M 100644 inline ${JSON.stringify(file.path)}\n${data(file.content)}`),
    ];
    runGitSync(this.getDirectory(name), ['fast-import', '--quiet', '--date-format=now'], stream.join(''));
    return this.getHead(name, branch);
  }
}
