import type { Caller } from '@groundwork/calls';
import { GroundworkError, type Input } from '@groundwork/contracts';
import type { CallContract } from '@groundwork/host';
import { type Destination, publishProject, type runPoc } from '@groundwork/poc-runner/contract';
import type { Project } from '../projects/project';
import { GitRemote } from '../publish/git-remote';
import { resolvePublishTarget } from '../publish/target';
import type { Settings } from '../settings';
import type { RunStateWriter } from './run-state-writer';

/**
 * `repo`, `organization` or `remote` implies `publish`. An invalid destination is rejected before any token
 * is spent.
 */
export function resolveDestination(
  request: Input<typeof runPoc>,
  caller: Caller,
  settings: Settings,
): Destination | undefined {
  const { name, publish, repo, organization, remote } = request;
  if ((repo ?? organization ?? remote) === undefined) return publish ? {} : undefined;
  if (publish === false) {
    throw new GroundworkError({
      code: 'VALIDATION_ERROR',
      message: 'repo, organization and remote say where to publish, and publish is false.',
      suggestion: 'Omit publish, or omit repo, organization and remote.',
    });
  }
  const target = resolvePublishTarget({ name, repo, organization, remote }, undefined);
  if (target.kind !== 'remote') return { repo, organization };
  const { url, hasCredential } = new GitRemote(target.rawUrl, caller, settings);
  if (!hasCredential) return { remote: url };
  throw new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: 'The git URL holds a credential, which a run would have to store.',
    suggestion: 'Use ssh or a credential helper, or call publish_project once the run has ended.',
  });
}

/**
 * Pushes each iteration of a run that publishes. A failed push is recorded, and the next push includes its
 * commits.
 */
export class RunPublisher {
  /**
   * Not stored, so a process that resumes the run repeats a push that the previous process may have missed.
   */
  private lastAttemptedHead: string | undefined;

  constructor(private readonly stateWriter: RunStateWriter) {}

  async push(project: Project, call: CallContract): Promise<void> {
    const { stateWriter } = this;
    const { publish, iterations } = stateWriter.run;
    if (!publish || iterations.length === 0) return;
    const { name, head } = await project.getRecord();
    if (head === this.lastAttemptedHead) return;
    // The snapshot throws if the user has checked out a branch other than the run's.
    const pushing = project.takeSnapshot().then(() => call(publishProject, { name, ...publish }));
    const publishError = await pushing.then(
      ({ url }) => {
        stateWriter.addStep(`Pushed to ${url}`);
        return undefined;
      },
      (error: unknown) => {
        if (!(error instanceof GroundworkError) || error.code === 'CANCELLED') throw error;
        stateWriter.addStep(`The push failed: ${error.message}`);
        return error.toPayload();
      },
    );
    this.lastAttemptedHead = head;
    await stateWriter.write((run) => ({ ...run, publishError }));
  }
}
