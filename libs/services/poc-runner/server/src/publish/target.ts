import { GroundworkError, type Input } from '@groundwork/contracts';
import type { publishProject } from '@groundwork/poc-runner/contract';
import type { CreatedRepository, Publication } from './publication';

type PublishRequest = Input<typeof publishProject>;

export type PublishTarget =
  | { readonly kind: 'remote'; readonly rawUrl: string }
  | { readonly kind: 'created'; readonly repository: CreatedRepository }
  | {
      readonly kind: 'new';
      readonly requested: { name: string; organization?: string; private?: boolean };
    };

/** Fields that `request` omits default to those of `lastPublication`. */
export function resolvePublishTarget(
  request: PublishRequest,
  lastPublication: Publication | undefined,
): PublishTarget {
  const { name, repo, organization, remote } = request;
  const hasGitHubOptions = [repo, organization, request.private].some((value) => value !== undefined);
  if (remote !== undefined && hasGitHubOptions) {
    throw new GroundworkError({
      code: 'VALIDATION_ERROR',
      message: 'repo, organization and private are for a new GitHub repository, and do not go with remote.',
      suggestion: 'Omit remote, or omit repo, organization and private.',
    });
  }
  if (remote !== undefined) return { kind: 'remote', rawUrl: remote };

  const current = lastPublication?.created.find(({ url }) => url === lastPublication.url);
  if (lastPublication && !current && !hasGitHubOptions)
    return { kind: 'remote', rawUrl: lastPublication.url };

  const requested = {
    name: repo ?? current?.repo ?? name,
    organization: organization ?? (repo === undefined ? current?.organization : undefined),
    private: request.private,
  };
  const repository = [...(current ? [current] : []), ...(lastPublication?.created ?? [])].find(
    (candidate) =>
      equalsIgnoreCase(candidate.repo, requested.name) &&
      (requested.organization === undefined || equalsIgnoreCase(candidate.owner, requested.organization)),
  );
  if (!repository) return { kind: 'new', requested };
  if (requested.private === !repository.private) {
    throw new GroundworkError({
      code: 'VALIDATION_ERROR',
      message: `${repository.url} was created ${repository.private ? 'private' : 'public'}, and publishing does not change that.`,
      suggestion: 'Change the visibility on GitHub and omit private, or pass another repo.',
    });
  }
  return { kind: 'created', repository };
}

function equalsIgnoreCase(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}
