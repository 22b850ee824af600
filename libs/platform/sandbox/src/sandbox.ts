import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Settings } from '@groundwork/config';
import { GroundworkError, type HealthCheck, toFailedCheck } from '@groundwork/contracts';
import { isWithin, resolveRealDirectory, withTempDirectory } from '@groundwork/files';
import { createProcessEnv } from '@groundwork/processes';
import { bubblewrap } from './bubblewrap';
import { runWithinLimits, type SandboxResult } from './run-within-limits';
import { seatbelt } from './seatbelt';

export type { SandboxResult };

export interface SandboxedCommand {
  /** The executable and its arguments. */
  readonly command: readonly string[];
  /** The working directory, as a real path. Only this directory and a temporary directory are writable. */
  readonly directory: string;
  /**
   * Read-only paths, relative to `directory`, that must not be symbolic links. `.git` is always read-only.
   */
  readonly locked?: readonly string[];
  /**
   * Readable paths in addition to the system's. A path that contains the home or state directory is ignored.
   */
  readonly readable?: readonly string[];
  /** Directories to prepend to PATH. They must be readable. */
  readonly binDirectories?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  /** If set, the process is a server: it may listen on this loopback port, and has no timeout. */
  readonly port?: number;
  readonly signal?: AbortSignal;
  readonly onOutput?: (chunk: Buffer) => void;
}

/** `ulimit -f` counts blocks of 512 bytes. */
const LAUNCH_SCRIPT = 'ulimit -c 0; ulimit -f "$1"; PATH=$2; shift 2; exec "$@"';

/** Runs untrusted code with no network, a clean environment, and access to only the given paths. */
export class Sandbox {
  private isVerified = false;

  constructor(
    private readonly settings: Pick<Settings, 'home' | 'variables' | 'sandbox' | 'natsUrl'>,
    private readonly backend = process.platform === 'darwin' ? seatbelt : bubblewrap,
  ) {}

  /** Throws NOT_CONFIGURED if no sandbox is available, and `signal.reason` on abort. */
  async run(command: SandboxedCommand): Promise<SandboxResult> {
    await this.requireAvailable();
    return this.start(command);
  }

  async requireAvailable(): Promise<void> {
    if (this.isVerified || !this.settings.sandbox.enabled) return;
    const reason = await withTempDirectory((directory) => this.start({ command: ['true'], directory })).then(
      ({ exitCode, stderr }) => (exitCode === 0 ? undefined : `could not start (${stderr.trim()})`),
      (error: unknown) =>
        String(error).includes('ENOENT') ? 'is not installed' : `failed (${String(error)})`,
    );
    this.isVerified = reason === undefined;
    if (reason === undefined) return;
    throw new GroundworkError({
      code: 'NOT_CONFIGURED',
      message: `Generated code runs only in a sandbox, and ${this.backend.name} ${reason}.`,
      suggestion: this.backend.installHint,
    });
  }

  /**
   * A missing sandbox is a warning locally, where other tools still work. It is a failure for a replica on
   * NATS, which exists to run code.
   */
  async checkHealth(): Promise<HealthCheck> {
    const name = 'sandbox';
    if (!this.settings.sandbox.enabled) {
      const suggestion = 'Remove sandbox.enabled from config.yaml.';
      return {
        name,
        status: 'warning',
        detail: 'sandbox.enabled is false, so generated code runs with all your permissions.',
        suggestion,
      };
    }
    try {
      await this.requireAvailable();
      return { name, status: 'ok', detail: `Tests run in ${this.backend.name}.` };
    } catch (error) {
      const status = this.settings.natsUrl === undefined ? 'warning' : 'failed';
      return toFailedCheck(name, status, error);
    }
  }

  private start(request: SandboxedCommand): Promise<SandboxResult> {
    const { directory, port, signal, onOutput, binDirectories: programs = [] } = request;
    const { sandbox, variables, home } = this.settings;
    const hidden = [variables.HOME ?? homedir(), home].flatMap(
      (hiddenPath) => resolveRealDirectory(hiddenPath) ?? [],
    );
    const readable = (request.readable ?? []).filter(
      (readablePath) =>
        !hidden.some((hiddenPath) =>
          isWithin(resolveRealDirectory(readablePath) ?? readablePath, hiddenPath),
        ),
    );
    const locked = ['.git', ...(request.locked ?? [])]
      .map((lockedPath) => path.join(directory, lockedPath))
      .filter(existsSync);
    const searchPath = [...programs, '/usr/local/bin', '/usr/bin', '/bin'].join(path.delimiter);
    const shellArgs = ['-c', LAUNCH_SCRIPT, 'sh', String(Math.ceil(sandbox.fileBytes / 512)), searchPath];

    return withTempDirectory((tempDirectory) => {
      const [command, ...args] = sandbox.enabled
        ? [...this.backend.wrap({ directory, tempDirectory, locked, readable, hidden, port }), '/bin/sh']
        : ['/bin/sh'];
      const env = {
        ...{
          HOME: tempDirectory,
          TMPDIR: tempDirectory,
          LANG: 'C.UTF-8',
          TZ: 'UTC',
          CI: 'true',
          NO_COLOR: '1',
        },
        ...request.env,
        ...createProcessEnv(variables),
      };
      return runWithinLimits(
        { command, args: [...args, ...shellArgs, ...request.command], cwd: directory, env, signal, onOutput },
        port === undefined ? sandbox : { ...sandbox, timeoutSeconds: Infinity },
        [directory, tempDirectory],
      );
    });
  }
}
