import { GroundworkError } from '@groundwork/contracts';

export function createNonFastForwardError(url: string, branch: string): GroundworkError {
  return new GroundworkError({
    code: 'FORBIDDEN',
    message: `The branch ${branch} of ${url} has commits that this history lacks, and Groundwork never force-pushes.`,
    suggestion: "Merge them with git in the project's directory, or publish to another branch or repository.",
  });
}
