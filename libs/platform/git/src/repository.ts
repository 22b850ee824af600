import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { Readable } from 'node:stream';
import { createDeflate } from 'node:zlib';
import { GroundworkError } from '@groundwork/contracts';
import type { ProcessResult } from '@groundwork/processes';
import { createCommitStream, MODES, type NewCommit } from './commit-stream';
import { computeBlobId, type File, type Files } from './files';
import type { Git, GitOptions } from './git';
import { listTips, updateRefs } from './refs';
import type { Remote } from './remote';

const FILE_KINDS: readonly File['kind'][] = ['plain', 'executable', 'link'];
const BUNDLED_REF = 'refs/groundwork/bundled';
/** `git bundle` includes only commits that a ref points to. These refs also prevent garbage collection. */
const RETAINED_REF_PREFIX = 'refs/groundwork/retained';

/**
 * A directory with a `.git`. File content is passed as bytes, and git never reads or writes the working tree,
 * so no attribute can run a filter or convert line endings.
 */
export class Repository {
  constructor(
    private readonly git: Git,
    readonly directory: string,
  ) {}

  /** Creates the directory and the repository. An existing repository is unchanged. */
  async init(): Promise<this> {
    await mkdir(this.directory, { recursive: true });
    await this.git.run(this.directory, ['init', '--quiet', '--template=', '--initial-branch=main']);
    return this;
  }

  /** Returns stdout, trimmed. */
  async run(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.runForBuffer(args, options)).toString().trim();
  }

  tryRun(args: readonly string[], options?: GitOptions): Promise<ProcessResult> {
    return this.git.tryRun(this.directory, this.addDirectoryOptions(args), options);
  }

  /** Resolves each of `names` to a commit id, or to undefined if the repository has no such commit. */
  async resolveCommits(...names: string[]): Promise<(string | undefined)[]> {
    const input = names.map((name) => `${name}^{commit}\n`).join('');
    const lines = await this.run(['cat-file', '--batch-check=%(objectname)'], { input });
    return lines.split('\n').map((line) => (line.includes(' ') ? undefined : line));
  }

  /** Returns whether `commit` is reachable from one of `tips`. A commit is its own ancestor. */
  async isAncestor(commit: string, ...tips: string[]): Promise<boolean> {
    const input = [commit, ...tips.map((tip) => `^${tip}`), ''].join('\n');
    const { exitCode, stdout } = await this.tryRun(['rev-list', '--max-count=1', '--stdin'], { input });
    return exitCode === 0 && stdout.length === 0;
  }

  async findMergeBase(first: string, second: string): Promise<string | undefined> {
    return (await this.tryRun(['merge-base', first, second])).stdout.toString().trim() || undefined;
  }

  /** Counts the commits that only `commit` has, and those that only `other` has. */
  async countDivergence(commit: string, other: string): Promise<{ aheadCount: number; behindCount: number }> {
    const counts = await this.run(['rev-list', '--left-right', '--count', `${commit}...${other}`]);
    const [aheadCount = 0, behindCount = 0] = counts.split('\t').map(Number);
    return { aheadCount, behindCount };
  }

  /**
   * Reads the tree of `commit`, without submodules. `checkSize` is called before any content is read, and may
   * throw.
   */
  async readFiles(commit: string, checkSize?: (fileCount: number, bytes: number) => void): Promise<Files> {
    const entries = await this.listEntries(commit);
    checkSize?.(
      entries.length,
      entries.reduce((sum, { size }) => sum + size, 0),
    );
    return new Map(
      (await this.readObjects(entries)).map(({ name, kind, content }) => [name, { kind, content }]),
    );
  }

  /** Lists the entries that `readFiles` reads, without their content. */
  async listEntries(
    commit: string,
  ): Promise<{ name: string; kind: File['kind']; id: string; size: number }[]> {
    const listing = await this.runForBuffer(['ls-tree', '-r', '-l', '-z', '--end-of-options', commit]);
    return [...listing.toString().matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]+)\0/g)].flatMap(
      ([, mode, id = '', size, name = '']) => {
        const kind = FILE_KINDS.find((candidate) => MODES[candidate] === mode);
        return kind ? { kind, id, size: Number(size), name } : [];
      },
    );
  }

  async listSubmodules(commit: string): Promise<string[]> {
    const directories = await this.run(['ls-tree', '-r', '-d', '-z', '--end-of-options', commit]);
    return directories.split('\0').flatMap((entry) => /^160000 [^\t]+\t(.+)/s.exec(entry)?.[1] ?? []);
  }

  /** Adds `content` to each of `objects`. Every id must exist in the repository. */
  async readObjects<T extends { id: string }>(objects: readonly T[]): Promise<(T & { content: Buffer })[]> {
    const input = objects.map(({ id }) => `${id}\n`).join('');
    const contents = await this.runForBuffer(['cat-file', '--batch=%(objectsize)'], { input });
    let end = -1;
    return objects.map((object) => {
      const start = contents.indexOf('\n', end + 1) + 1;
      end = start + Number(contents.toString('latin1', end + 1, start));
      return { ...object, content: contents.subarray(start, end) };
    });
  }

  /**
   * Lists the paths in `directory` that neither its `.gitignore` files nor `patterns` exclude. `directory`
   * may be outside this repository.
   */
  async listUnignoredPaths(directory: string, patterns: readonly string[]): Promise<string[]> {
    const listing = await this.git.run(directory, [
      `--git-dir=${path.join(this.directory, '.git')}`,
      '--work-tree=.',
      ...['ls-files', '-z', '--cached', '--others', '--exclude-standard'],
      ...patterns.map((pattern) => `--exclude=${pattern}`),
    ]);
    // git lists a nested repository with a trailing slash.
    return listing
      .toString()
      .split('\0')
      .filter(Boolean)
      .map((name) => name.replace(/\/$/, ''));
  }

  /**
   * Returns whether the `contents` that the repository lacks fit in `maxBytes`, each deflated without deltas.
   */
  async fitsWithinBytes(contents: readonly Buffer[], maxBytes: number): Promise<boolean> {
    if (contents.reduce((sum, { length }) => sum + length, 0) <= Math.max(maxBytes, 0)) return true;
    const contentsById = new Map(contents.map((content) => [computeBlobId(content), content]));
    const input = [...contentsById.keys()].map((id) => `${id}\n`).join('');
    // An existing object's line is its id alone; a missing object's line is "<id> missing".
    for (const line of (await this.run(['cat-file', '--batch-check=%(objectname)'], { input })).split('\n'))
      contentsById.delete(line);
    let remainingBytes = maxBytes;
    for (const content of contentsById.values())
      for await (const chunk of Readable.from([content]).pipe(createDeflate({ chunkSize: 1 << 18 })))
        if ((remainingBytes -= (chunk as Buffer).length) < 0) return false;
    return true;
  }

  /** Writes the commit and returns its id. Updates no branch. */
  commit(commit: NewCommit): Promise<string> {
    return this.run(['fast-import', '--quiet', '--done'], { input: createCommitStream(commit) });
  }

  /**
   * Bundles the history of `commit` and of the commits and tags in `otherIds`. Calls on one repository must
   * not overlap.
   */
  async bundle(commit: string, otherIds: readonly string[] = []): Promise<Buffer> {
    const oldTips = await listTips(this, BUNDLED_REF, RETAINED_REF_PREFIX);
    const newTips: Record<string, string> = { [BUNDLED_REF]: commit };
    for (const id of otherIds) if (id !== commit) newTips[`${RETAINED_REF_PREFIX}/${id}`] = id;
    const updates = Object.keys({ ...oldTips, ...newTips })
      .map((ref) => ({ ref, oldId: oldTips[ref], newId: newTips[ref] }))
      .filter(({ oldId, newId }) => oldId !== newId);
    await updateRefs(this, updates);
    return this.runForBuffer([
      'bundle',
      'create',
      '--quiet',
      '-',
      BUNDLED_REF,
      `--glob=${RETAINED_REF_PREFIX}`,
    ]);
  }

  /** Imports the objects of `bundle` and returns its commit id. Updates no branch. */
  async unbundle(bundle: Uint8Array): Promise<string> {
    const bytes = Buffer.from(bundle.buffer, bundle.byteOffset, bundle.length);
    const headerEnd = bytes.indexOf('\n\n');
    const commit = /^# v\d git bundle\n([\da-f]{40}) /.exec(bytes.toString('latin1', 0, headerEnd))?.[1];
    if (commit === undefined) {
      throw new GroundworkError({
        code: 'VALIDATION_ERROR',
        message: 'The data is not a git bundle with a complete history.',
        suggestion: 'Restore it from a backup.',
      });
    }
    await this.run(['index-pack', '--stdin'], { input: bytes.subarray(headerEnd + 2) });
    return commit;
  }

  /** Fetches the newest commit of a branch or tag, without its history, and returns its id. */
  async fetchTip(remote: Remote, ref: string, signal?: AbortSignal): Promise<string> {
    const options = ['--quiet', '--depth=1', '--no-tags', '--no-recurse-submodules'];
    await this.run(['fetch', ...options, '--', remote.url, ref], { remote, signal });
    return this.run(['rev-parse', 'FETCH_HEAD^{commit}']);
  }

  private runForBuffer(args: readonly string[], options?: GitOptions): Promise<Buffer> {
    return this.git.run(this.directory, this.addDirectoryOptions(args), options);
  }

  /** Without `--git-dir`, git would use a repository in a parent directory if this one were corrupt. */
  private addDirectoryOptions(args: readonly string[]): string[] {
    return ['--git-dir=.git', '--work-tree=.', ...args];
  }
}
