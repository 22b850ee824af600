import type { Repository } from '@groundwork/git';

export interface Commit {
  readonly id: string;
  readonly parents: readonly string[];
  /** The raw commit object. */
  readonly content: Buffer;
}

/** Lists the commits in `since..head`, parents first. */
export async function listCommits(repository: Repository, head: string, since?: string): Promise<Commit[]> {
  const range = [head, ...(since === undefined ? [] : [`^${since}`])];
  const listing = await repository.run([
    'rev-list',
    '--topo-order',
    '--reverse',
    '--parents',
    ...range,
    '--',
  ]);
  const lines = listing.split('\n').filter(Boolean);
  const commits = lines.map((line) => ({ id: line.slice(0, 40), parents: line.split(' ').slice(1) }));
  return repository.readObjects(commits);
}

/**
 * Rewrites the history of `head` without the `skipped` commits, and returns the new head, which has the same
 * tree. Updates no branch. The new ids are deterministic, so each push from any replica extends the previous
 * one.
 */
export async function removeCommits(
  repository: Repository,
  head: string,
  skipped: readonly string[],
): Promise<string> {
  if (skipped.length === 0) return head;
  const replacements = new Map<string, readonly string[]>();
  for (const commit of await listCommits(repository, head)) {
    const parents = [...new Set(commit.parents.flatMap((parent) => replacements.get(parent) ?? parent))];
    if (skipped.includes(commit.id)) replacements.set(commit.id, parents);
    else if (parents.join() !== commit.parents.join())
      replacements.set(commit.id, [await rewriteParents(repository, commit, parents)]);
  }
  return replacements.get(head)?.[0] ?? head;
}

/** Writes a copy of the commit with new `parents`. Its signature would be invalid, so it is dropped. */
function rewriteParents(
  repository: Repository,
  { content }: Commit,
  parents: readonly string[],
): Promise<string> {
  const end = content.indexOf('\n\n');
  const [tree = '', ...fields] = content.toString('latin1', 0, end).split(/\n(?! )/);
  const header = [
    tree,
    ...parents.map((parent) => `parent ${parent}`),
    ...fields.filter((field) => /^(author|committer|encoding) /.test(field)),
  ];
  const input = Buffer.concat([Buffer.from(header.join('\n'), 'latin1'), content.subarray(end)]);
  return repository.run(['hash-object', '-t', 'commit', '-w', '--stdin'], { input });
}
