import { GroundworkError } from '@groundwork/contracts';
import { findDiskErrorInOutput } from '@groundwork/files';
import { createProcessEnv, NETWORK_VARIABLES, type ProcessResult, runProcess } from '@groundwork/processes';
import { maskSecrets } from '@groundwork/secrets';
import type { Remote } from './remote';

export type GitEnv = Readonly<Record<string, string | undefined>>;

export interface GitOptions {
  readonly input?: string | Uint8Array;
  readonly signal?: AbortSignal;
  /** If unset, all git transport protocols are disabled. */
  readonly remote?: Remote;
}

/** These settings override the repository's config. */
const CONFIG_OVERRIDES = {
  'core.hooksPath': '/dev/null',
  'core.fsmonitor': 'false',
  'core.attributesFile': '/dev/null',
  'core.excludesFile': '/dev/null',
  'credential.helper': '',
  'gc.auto': '0',
  'maintenance.auto': 'false',
  'http.followRedirects': 'false',
  'safe.directory': '*',
};

const REMOTE_ENV_PATTERNS = [NETWORK_VARIABLES, /^(SSH_AUTH_SOCK|GIT_SSL_CA(INFO|PATH))$/];

/** The environment variables that the user's git config, ssh and common credential helpers read. */
const USER_ENV_PATTERNS = [
  /^(HOME|USER|LOGNAME|TMPDIR|DISPLAY|WAYLAND_DISPLAY|GNUPGHOME|PASSWORD_STORE_DIR)$/,
  /^GIT_(ASKPASS|SSH|SSL_|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM))/,
  /^(XDG_|DBUS_|SSH_|KRB5|GCM_|GH_|AWS_|VSCODE_GIT_|WSL)/,
];

/**
 * Runs git without a shell, hooks or prompts. User and system config apply only if `remote.asUser` is set.
 */
export class Git {
  constructor(private readonly baseEnv: GitEnv) {}

  /**
   * Returns stdout. Throws UPSTREAM_FAILED if `options.remote` is set; otherwise STORAGE_FAILED for a disk
   * error, or INTERNAL_ERROR.
   */
  async run(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<Buffer> {
    const { exitCode, stdout, stderr } = await this.tryRun(cwd, args, options);
    if (exitCode === 0) return stdout;
    const command = args.find((arg) => !arg.startsWith('-')) ?? '';
    const diskError = options.remote ? undefined : findDiskErrorInOutput(stderr);
    if (diskError) {
      const message = `git ${command} failed in ${cwd}: ${diskError.reason}.`;
      throw new GroundworkError({ code: 'STORAGE_FAILED', message, suggestion: diskError.suggestion });
    }
    throw new GroundworkError({
      code: options.remote ? 'UPSTREAM_FAILED' : 'INTERNAL_ERROR',
      message: `git ${command} failed: ${maskSecrets(stderr).trim().slice(-500)}`,
      suggestion: options.remote
        ? `Check that ${options.remote.url} exists without a redirect, and that you have access to it.`
        : `Check that ${cwd} is writable, and that no other git command is running in it.`,
    });
  }

  /** Like `run`, but returns a non-zero exit code instead of throwing. Throws `signal.reason` on abort. */
  async tryRun(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<ProcessResult> {
    const { input, signal, remote } = options;
    const env = this.createEnv(remote);
    const result = await runProcess({ command: 'git', args, cwd, env, input, signal }).catch(
      (cause: unknown) => {
        throw new GroundworkError(
          {
            code: 'NOT_CONFIGURED',
            message: `git could not be started in ${cwd}.`,
            suggestion: 'Install git 2.32 or later, and put it on PATH.',
          },
          { cause },
        );
      },
    );
    signal?.throwIfAborted();
    return result;
  }

  private createEnv(remote: Remote | undefined): Record<string, string> {
    const config = Object.entries(CONFIG_OVERRIDES).filter(
      ([key]) => !(remote?.asUser && key === 'credential.helper'),
    );
    if (remote?.authorization !== undefined)
      config.push([`http.${remote.url}.extraHeader`, `Authorization: ${remote.authorization}`]);
    // Without HOME, git reads no credentials from ~/.netrc. ssh does not need HOME to find its files.
    const transportEnv = remote?.asUser
      ? {
          ...createProcessEnv(this.baseEnv, ...REMOTE_ENV_PATTERNS, ...USER_ENV_PATTERNS),
          // The user's `insteadOf` config may rewrite the URL to another protocol.
          GIT_ALLOW_PROTOCOL: `${remote.protocol}:https:ssh`,
        }
      : {
          ...createProcessEnv(this.baseEnv, ...(remote ? REMOTE_ENV_PATTERNS : [])),
          GIT_CONFIG_NOSYSTEM: '1',
          GIT_CONFIG_GLOBAL: '/dev/null',
          GIT_ASKPASS: '',
          GIT_SSH_COMMAND: 'ssh -o BatchMode=yes',
          GIT_ALLOW_PROTOCOL: remote?.protocol ?? 'none',
        };
    return {
      ...transportEnv,
      LC_ALL: 'C',
      GIT_ATTR_NOSYSTEM: '1',
      GIT_NO_REPLACE_OBJECTS: '1',
      GIT_TERMINAL_PROMPT: '0',
      GIT_CONFIG_COUNT: String(config.length),
      ...Object.fromEntries(
        config.flatMap(([key, value], index): [string, string][] => [
          [`GIT_CONFIG_KEY_${index}`, key],
          [`GIT_CONFIG_VALUE_${index}`, value],
        ]),
      ),
    };
  }
}
