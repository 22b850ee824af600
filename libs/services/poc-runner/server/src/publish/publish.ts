import { GroundworkError, type Input, type Output } from '@groundwork/contracts';
import { toBranchRef } from '@groundwork/git';
import { createPublishRepository } from '@groundwork/github-adapter/contract';
import type { CallContext } from '@groundwork/host';
import type { publishProject } from '@groundwork/poc-runner/contract';
import type { Project } from '../projects/project';
import { DEFAULT_BRANCH, toProjectSummary } from '../projects/project-record';
import type { Settings } from '../settings';
import { cleanHistory, commitDirectoryEdits } from './clean-history';
import { GitRemote } from './git-remote';
import type { CreatedRepository, Publication } from './publication';
import { pushToGitHub } from './push-to-github';
import { type PublishTarget, resolvePublishTarget } from './target';

/**
 * The caller must hold `project.runExclusive`. Nothing is created or sent before the history is scanned for
 * secrets.
 */
export async function publishHistory(
  project: Project,
  request: Input<typeof publishProject>,
  settings: Settings,
  context: CallContext,
): Promise<Output<typeof publishProject>> {
  const { caller, signal, call } = context;
  const { name, publication: lastPublication } = await project.getRecord();
  const target = resolvePublishTarget(request, lastPublication);
  const resolvedTarget =
    target.kind === 'remote'
      ? new GitRemote(target.rawUrl, caller, settings)
      : target.kind === 'created'
        ? target.repository
        : target;
  const samePublication =
    'url' in resolvedTarget && resolvedTarget.url === lastPublication?.url ? lastPublication : undefined;

  const { record, checkout, state } = await commitDirectoryEdits(project);
  const localRef = toBranchRef(state.branch);
  const previousBranches =
    samePublication &&
    (samePublication.remoteBranches ?? { [toBranchRef(DEFAULT_BRANCH)]: samePublication.branch });
  const branch = request.branch ?? previousBranches?.[localRef] ?? state.branch;
  const remoteBranches = { ...previousBranches, [localRef]: branch };
  const { commit, skipped } = await cleanHistory(checkout.repository, {
    head: record.head,
    since: samePublication?.pushed,
    skipped: lastPublication?.skipped ?? [],
    maySkip: request.skipSecretCommits === true,
  });

  const storePublication = (
    publication: Omit<Publication, 'created'>,
    createdRepository?: CreatedRepository,
  ): Promise<unknown> =>
    project.update((latest) => ({
      ...latest,
      publication: {
        ...publication,
        remoteBranches,
        created: [...(latest.publication?.created ?? []), ...(createdRepository ? [createdRepository] : [])],
      },
      repository: { url: publication.url, commit: createdRepository ? undefined : commit },
    }));

  const destination =
    'requested' in resolvedTarget ? await createTargetRepository(resolvedTarget, context) : resolvedTarget;
  const { url } = destination;
  const isRemote = destination instanceof GitRemote;
  const created = target.kind === 'new';
  // Stored before the push, so that a retry reuses the repository instead of failing on its name.
  if (created && !isRemote) await storePublication({ url, branch, skipped }, destination);
  const pushed = isRemote
    ? await destination.push(checkout.repository, commit, branch, signal)
    : (await pushToGitHub(checkout.repository, commit, { ...destination, branch }, call)).moved;
  await storePublication({ url, branch, skipped, pushed: record.head });
  // With an upstream configured, the user's `git push` would send the skipped commits.
  if (skipped.length === 0) await checkout.configureUpstream(url, state.branch, branch, commit);

  const visibility = isRemote ? {} : { private: destination.private };
  const tests = toProjectSummary(record).status;
  return { name, url, branch, commit, created, pushed, tests, ...visibility, skippedCommits: skipped };
}

async function createTargetRepository(
  { requested }: Extract<PublishTarget, { kind: 'new' }>,
  { call }: CallContext,
): Promise<CreatedRepository> {
  try {
    const { owner, repo, url, private: isPrivate } = await call(createPublishRepository, requested);
    return { owner, repo, url, private: isPrivate, organization: requested.organization };
  } catch (error) {
    if (!(error instanceof GroundworkError) || !['ALREADY_EXISTS', 'NOT_CONFIGURED'].includes(error.code))
      throw error;
    const primarySuggestion =
      error.code === 'ALREADY_EXISTS' ? 'Choose another name with repo (--repo <name>).' : error.suggestion;
    const suggestion = `${primarySuggestion} Or give the git URL of a repository that exists as remote (--remote <url>).`;
    throw new GroundworkError({ ...error.toPayload(), suggestion });
  }
}
