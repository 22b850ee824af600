import { unescape } from 'node:querystring';
import { pathToFileURL } from 'node:url';
import type { Caller } from '@groundwork/calls';
import { GroundworkError } from '@groundwork/contracts';
import type { Remote, Repository } from '@groundwork/git';
import { createNonFastForwardError } from '@groundwork/github-adapter/contract';
import { findSecrets, maskSecrets } from '@groundwork/secrets';
import { requireAllowedRemote, resolveLocalPath } from '../projects/templates';
import type { Settings } from '../settings';

const CREDENTIAL_URL_PATTERN = /^(https?:\/\/)([^/:]*?)(?::([^/]*))?@(?=[^/@]*(?:\/|$))/i;
/** Matches `host:path`, where the host is often an alias in the user's ssh config. */
const SSH_ALIAS_PATTERN = /^(\w[\w.-]*):(?![-:]|\/\/)[^\s@\p{Cc}]+$/u;

/** A git remote that a caller may push to. */
export class GitRemote {
  private readonly remote: Remote;
  private readonly secrets: readonly string[];

  /** A credential in `rawUrl` is removed from the URL and used for this push only. */
  constructor(rawUrl: string, caller: Caller, settings: Settings) {
    const [, , user = '', password] = CREDENTIAL_URL_PATTERN.exec(rawUrl) ?? [];
    // A user name without a password, as in Azure DevOps URLs, is left to the credential helper, unless it is
    // a token.
    const isCredential = password !== undefined || containsToken(user);
    const basicCredential = Buffer.from(unescape(`${user}:${password ?? ''}`)).toString('base64');
    this.secrets = isCredential
      ? [basicCredential, unescape(password ?? ''), unescape(user)].filter(Boolean)
      : [];
    this.remote = {
      ...resolveRemote(rawUrl.replace(CREDENTIAL_URL_PATTERN, '$1'), caller, settings),
      authorization: isCredential ? `Basic ${basicCredential}` : undefined,
      asUser: caller.local,
    };
  }

  get url(): string {
    return this.remote.url;
  }

  get hasCredential(): boolean {
    return this.remote.authorization !== undefined;
  }

  /** Returns whether the branch moved. */
  async push(repository: Repository, commit: string, branch: string, signal: AbortSignal): Promise<boolean> {
    const { remote, url } = this;
    // The user's config could add tags and submodules, which were not scanned for secrets.
    const options = ['--porcelain', '--no-follow-tags', '--no-recurse-submodules'];
    const { exitCode, stdout, stderr } = await repository.tryRun(
      ['push', ...options, '--', url, `${commit}:refs/heads/${branch}`],
      { remote, signal },
    );
    const report = stdout.toString();
    if (exitCode === 0) return !/^=\t/m.test(report);
    if (/^!\t\S+\t\[rejected\]/m.test(report)) throw createNonFastForwardError(url, branch);

    const maskedStderr = maskSecrets(
      this.secrets.reduce((text, secret) => text.replaceAll(secret, '[secret]'), stderr),
    );
    const output = maskedStderr.trim().slice(-1000);
    if (/^!\t\S+\t\[remote rejected\]/m.test(report)) {
      throw new GroundworkError({
        code: 'FORBIDDEN',
        message: `${url} declined the push to ${branch}. ${output}`,
        suggestion: "Follow the remote's message, or set branch to another name.",
      });
    }
    // git uses the same exit code for all other failures, so stderr is matched.
    if (/Authentication failed|could not read (Username|Password)|Permission denied \(/.test(stderr)) {
      throw new GroundworkError({
        code: 'AUTH_FAILED',
        message: `${url} needs a credential, and got none that it accepts. ${output}`,
        suggestion: remote.asUser
          ? 'Set up a git credential helper or an ssh agent, so that git can push there without a prompt.'
          : 'Give remote as https://user:token@host/path. The credential is used once, and not kept.',
      });
    }
    throw new GroundworkError({
      code: 'UPSTREAM_FAILED',
      message: `The push to ${url} failed. ${output}`,
      suggestion:
        'Check that a repository exists at that URL without a redirect, and that you have write access.',
    });
  }
}

function resolveRemote(address: string, caller: Caller, settings: Settings): Remote {
  if (!/^[^/]*:/.test(address))
    return requireAllowedRemote(
      pathToFileURL(resolveLocalPath(address, caller, settings)).href,
      caller,
      settings,
    );
  if (/[?#]|^https?:\/\/.*:.*@/i.test(address) || containsToken(address)) {
    throw new GroundworkError({
      code: 'VALIDATION_ERROR',
      message: 'The git URL has a query, a fragment, or a credential that cannot be told from its address.',
      suggestion:
        'Write it as https://host/path or https://user:token@host/path, with "/" in a token as %2F.',
    });
  }
  const host = SSH_ALIAS_PATTERN.exec(address)?.[1];
  if (caller.local && host !== undefined) return { url: address, protocol: 'ssh', host };
  return requireAllowedRemote(address, caller, settings);
}

function containsToken(text: string): boolean {
  return findSecrets(text).some(({ isCertain }) => isCertain);
}
