import { GroundworkError } from '@groundwork/contracts';

export interface Remote {
  readonly url: string;
  readonly protocol: 'https' | 'http' | 'ssh' | 'file';
  /** The lowercase host, with the port if the URL has one. Empty for `file` URLs. */
  readonly host: string;
  /** The Authorization header value. It is passed to git in the environment and sent only to `url`. */
  readonly authorization?: string;
  /** If true, git uses the user's config, credential helpers and ssh command. */
  readonly asUser?: boolean;
}

const PROTOCOLS = ['https', 'http', 'ssh', 'file'] as const;
const SCP_URL_PATTERN = /^(\w[\w.-]*@[a-z\d][a-z\d.-]*):(?!-)(.+)$/i;

/**
 * Accepts only URLs that git and this function parse identically, so that a check of `host` also holds for
 * git.
 */
export function parseRemote(url: string): Remote {
  const parsed = URL.parse(url.replace(SCP_URL_PATTERN, 'ssh://$1/$2'));
  const protocol = PROTOCOLS.find((candidate) => parsed?.protocol === `${candidate}:`);
  if (!parsed || !protocol || /[\s\\\p{Cc}]/u.test(url) || !/^[a-z\d[]|^$/i.test(parsed.host)) {
    throw new GroundworkError({
      code: 'VALIDATION_ERROR',
      message: 'The value is not a valid git URL.',
      suggestion: 'Write it as https://host/owner/name.git or git@host:owner/name.git.',
    });
  }
  if (parsed.password || (parsed.username && protocol !== 'ssh')) {
    throw new GroundworkError({
      code: 'VALIDATION_ERROR',
      message: 'The git URL contains a user name or password.',
      suggestion: 'Remove the credential from the URL. For a private repository, use its SSH URL.',
    });
  }
  return { url: SCP_URL_PATTERN.test(url) ? url : parsed.href, protocol, host: parsed.host.toLowerCase() };
}
