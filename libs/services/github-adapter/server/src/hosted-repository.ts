import { type ErrorPayload, GroundworkError } from '@groundwork/contracts';
import { getRootMessage } from '@groundwork/errors';
import { parseRemote, type Repository, withTempRepository } from '@groundwork/git';
import { fetchWithProxy } from '@groundwork/network';
import type { ProcessResult } from '@groundwork/processes';
import { Account } from './account';
import {
  createBadTokenError,
  createForbiddenError,
  createNotFoundError,
  createRateLimitError,
  UnknownOutcomeError,
} from './errors';
import type { Settings } from './settings';

/**
 * Accesses a repository on the configured GitHub over git's HTTP protocol. An instance is scoped to one call.
 */
export class HostedRepository {
  readonly url: string;
  readonly cloneUrl: string;
  private readonly name: string;
  private readonly account: Account;

  constructor(
    { owner, repo }: { owner: string; repo: string },
    private readonly settings: Settings,
    private readonly signal: AbortSignal,
  ) {
    this.account = new Account(settings);
    this.name = `${owner}/${repo}`;
    this.url = `${this.account.origin}/${this.name}`;
    this.cloneUrl = `${this.url}.git`;
  }

  async exists(): Promise<boolean> {
    try {
      await this.fetchRefAdvertisement('git-upload-pack');
      return true;
    } catch (error) {
      if (error instanceof GroundworkError && error.code === 'PROJECT_NOT_FOUND') return false;
      throw error;
    }
  }

  /** Returns `main` for an empty repository, which advertises no HEAD. */
  async getDefaultBranch(): Promise<string> {
    return (
      /symref=HEAD:refs\/heads\/(\S+)/.exec(await this.fetchRefAdvertisement('git-upload-pack'))?.[1] ??
      'main'
    );
  }

  /** Uses git-receive-pack, so it throws unless the token has push permission. */
  async getHead(branch: string): Promise<string | undefined> {
    const references = await this.fetchRefAdvertisement('git-receive-pack');
    const heads = [...references.matchAll(/([\da-f]{40}) refs\/heads\/([^\0\n]+)/g)];
    return heads.find(([, , name]) => name === branch)?.[1];
  }

  withClone<Result>(callback: (clone: Repository) => Promise<Result>): Promise<Result> {
    return withTempRepository(this.settings.variables, callback);
  }

  /** Fetches the commits without their history. */
  async fetch(clone: Repository, commits: readonly string[], ...options: string[]): Promise<void> {
    const references = commits.map((commit) => `${commit}:refs/fetched/${commit}`);
    const result = await this.runGit(
      clone,
      ['fetch', '--quiet', '--depth=1', '--no-tags', ...options],
      references,
    );
    if (result.exitCode !== 0)
      throw new UnknownOutcomeError('UPSTREAM_FAILED', `git fetch failed: ${result.stderr}`);
  }

  /** Runs a git command against this repository. The token is only in git's environment, and is masked in its stderr. */
  async runGit(
    clone: Repository,
    command: readonly string[],
    references: readonly string[],
  ): Promise<ProcessResult> {
    const remote = { ...parseRemote(this.cloneUrl), authorization: this.account.gitAuthorization };
    const timeoutSeconds = Math.ceil(this.settings.github.timeoutSeconds);
    const timeoutArgs = ['-c', 'http.lowSpeedLimit=1', '-c', `http.lowSpeedTime=${timeoutSeconds}`];
    const result = await clone.tryRun([...timeoutArgs, ...command, '--', remote.url, ...references], {
      remote,
      signal: this.signal,
    });
    return { ...result, stderr: this.account.mask(result.stderr).trim().slice(-2000) };
  }

  /** Uses HTTP directly to get a status code, because git reports these failures only as text. */
  private async fetchRefAdvertisement(service: 'git-upload-pack' | 'git-receive-pack'): Promise<string> {
    const timeoutSignal = AbortSignal.timeout(Math.ceil(this.settings.github.timeoutSeconds * 1000));
    const throwUnknownOutcome = (error: unknown): never => {
      const message = `${this.account.origin} did not answer: ${this.account.mask(getRootMessage(error))}.`;
      throw new UnknownOutcomeError(timeoutSignal.aborted ? 'TIMEOUT' : 'UPSTREAM_FAILED', message);
    };
    const response = await fetchWithProxy(`${this.cloneUrl}/info/refs?service=${service}`, {
      headers: { authorization: this.account.gitAuthorization },
      redirect: 'manual',
      signal: AbortSignal.any([this.signal, timeoutSignal]),
    }).catch(throwUnknownOutcome);
    const text = await response.text().catch(throwUnknownOutcome);
    if (response.ok && text.includes(`# service=${service}`)) return text;
    throw new GroundworkError(this.toErrorPayload(response));
  }

  private toErrorPayload({ status, headers }: Response): ErrorPayload {
    if (status === 401) return createBadTokenError();
    if (status === 403)
      return createForbiddenError(`GITHUB_TOKEN lacks permission for this operation on ${this.name}.`);
    if (status === 404) return createNotFoundError(`repository ${this.name}`);
    if (status === 429) return createRateLimitError(Number(headers.get('retry-after')));
    return {
      code: 'UPSTREAM_FAILED',
      message: `${this.cloneUrl} did not answer as a git repository (HTTP ${status}).`,
      suggestion:
        status >= 500
          ? 'Try again shortly.'
          : 'Check github.url in config.yaml. If the repository has moved, use its new name: the token follows no redirect.',
    };
  }
}
