import type { GitOptions } from './git';

/** The part of `Repository` that these functions use. */
interface GitRunner {
  run(args: readonly string[], options?: GitOptions): Promise<string>;
}

/** Object ids by full ref name, such as `refs/heads/main`. */
export type Tips = Readonly<Record<string, string>>;

export interface RefUpdate {
  readonly ref: string;
  /** Unset when the ref must not exist yet. */
  readonly oldId: string | undefined;
  /** Unset to delete the ref. */
  readonly newId: string | undefined;
}

const NULL_ID = '0'.repeat(40);

export function toBranchRef(branch: string): string {
  return `refs/heads/${branch}`;
}

/** Lists the refs under `prefixes` that point to a commit, directly or through an annotated tag. */
export async function listTips(repository: GitRunner, ...prefixes: string[]): Promise<Tips> {
  const format = '--format=%(refname) %(objectname) %(objecttype)%(*objecttype) %(symref)';
  const listing = await repository.run(['for-each-ref', format, ...prefixes]);
  return Object.fromEntries(
    listing
      .matchAll(/^(\S+) (\w+) (?:tag)?commit ?$/gm)
      .map(([, ref = '', id = '']): [string, string] => [ref, id]),
  );
}

/** Throws if a ref is locked or is not at its `oldId`. Deletions go first, since `a/b` may replace `a`. */
export async function updateRefs(repository: GitRunner, updates: readonly RefUpdate[]): Promise<void> {
  const { deletions, writes } = Object.groupBy(updates, ({ newId }) => (newId ? 'writes' : 'deletions'));
  for (const transaction of [deletions, writes]) {
    const input = transaction
      ?.map(({ ref, oldId = NULL_ID, newId = NULL_ID }) => `update ${ref} ${newId} ${oldId}\n`)
      .join('');
    if (input) await repository.run(['update-ref', '--no-deref', '--stdin'], { input });
  }
}
