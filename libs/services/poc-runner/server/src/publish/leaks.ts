import { GroundworkError } from '@groundwork/contracts';
import { decodeText } from '@groundwork/files';
import type { Repository } from '@groundwork/git';
import { findLeaks, isSecretFile, maskSecrets } from '@groundwork/secrets';
import type { Commit } from './history';

/** The location of a secret. It never contains the secret's value. */
export interface Leak {
  readonly kind: string;
  /** Undefined if the secret is in a commit message. */
  readonly file?: string;
  readonly line: number;
  /** The first commit that contains the secret. Undefined for an uncommitted edit. */
  readonly commit?: string;
}

interface FileVersion {
  readonly id: string;
  readonly file: string;
  readonly commit: string;
}

const BLOB_BATCH_SIZE = 200;
const MAX_REPORTED_LEAKS = 20;

export function findFileLeaks(content: Buffer, file?: string): Leak[] {
  // Removing NUL bytes makes a UTF-16 string in a binary file match as ASCII.
  const text = decodeText(content, { fatal: false }).replaceAll('\0', '');
  const hasSecretFileName = file !== undefined && isSecretFile(file);
  const name = file === undefined ? undefined : maskSecrets(file);
  const leaks = findLeaks(text, file)
    .slice(0, MAX_REPORTED_LEAKS)
    .map(({ kind, start }) => ({ kind, file: name, line: text.slice(0, start).split('\n').length }));
  const isKeyStore = hasSecretFileName && leaks.length === 0 && /[^\P{Cc}\s]/u.test(text);
  return isKeyStore ? [{ kind: 'key file', file: name, line: 1 }] : leaks;
}

/** Maps each commit id to the secrets in its tree or message. Commits without secrets are omitted. */
export async function findLeaksByCommit(
  repository: Repository,
  commits: readonly Commit[],
): Promise<Map<string, Leak[]>> {
  const leaksByVersion = new Map<string, Leak[]>();
  const versions = await listAddedVersions(repository, commits);
  for (let offset = 0; offset < versions.length; offset += BLOB_BATCH_SIZE) {
    const batch = await repository.readObjects(versions.slice(offset, offset + BLOB_BATCH_SIZE));
    for (const { id, file, commit, content } of batch) {
      const leaks = findFileLeaks(content, file).map((leak) => ({ ...leak, commit }));
      if (leaks.length > 0) leaksByVersion.set(`${id}\t${file}`, leaks);
    }
  }

  const leaksByCommit = new Map<string, Leak[]>();
  for (const { id, content } of commits) {
    const tree = leaksByVersion.size === 0 ? '' : await repository.run(['ls-tree', '-r', '-z', id]);
    const leaks = [
      ...tree.split('\0').flatMap((entry) => leaksByVersion.get(entry.replace(/^\d+ \w+ /, '')) ?? []),
      ...findFileLeaks(content.subarray(content.indexOf('\n\n') + 2)).map((leak) => ({
        ...leak,
        commit: id,
      })),
    ];
    if (leaks.length > 0) leaksByCommit.set(id, leaks);
  }
  return leaksByCommit;
}

/** Lists each version of each file once, with the first commit that contains it. */
async function listAddedVersions(repository: Repository, commits: readonly Commit[]): Promise<FileVersion[]> {
  const input = commits.map(({ id }) => `${id}\n`).join('');
  const changes = await repository.run(['diff-tree', '--stdin', '-r', '-m', '--root', '-z'], { input });
  const versions = new Map<string, FileVersion>();
  let commit = '';
  for (const [, heading, mode = '', id = '', file = ''] of changes.matchAll(
    /(\w{40})\0|:\d+ (\d+) \w+ (\w+) \w\0([^\0]+)\0/g,
  )) {
    commit = heading ?? commit;
    const isBlob = /^1[02]0/.test(mode);
    if (isBlob && !versions.has(id + file)) versions.set(id + file, { id, file, commit });
  }
  return [...versions.values()];
}

export function createLeakError(leaks: readonly Leak[], suggestion: string): GroundworkError {
  const secrets = [...new Set(leaks)].slice(0, MAX_REPORTED_LEAKS);
  const locations = secrets.map(({ kind, file = 'the message', line, commit }) => {
    const commitLabel = commit === undefined ? 'not yet committed' : `commit ${commit.slice(0, 12)}`;
    return `${file}, line ${line}, ${commitLabel} (${kind})`;
  });
  return new GroundworkError({
    code: 'FORBIDDEN',
    message: `Nothing was sent, because of a secret in ${locations.join('; ')}.`,
    suggestion,
    details: { secrets },
  });
}
