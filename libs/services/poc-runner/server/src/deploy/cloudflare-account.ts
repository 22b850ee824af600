import { mkdirSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Environment } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import { withTempDirectory } from '@groundwork/files';
import { tryParseJson } from '@groundwork/json';
import { createProcessEnv, NETWORK_VARIABLES, runProcess } from '@groundwork/processes';
import * as z from 'zod';
import { ProjectDirectory } from '../files/project-directory';
import type { Upload } from './upload';
import {
  formatWranglerOutput,
  parseLastReport,
  prepareQuietEnv,
  type Report,
  type Wrangler,
} from './wrangler';

/** The variables that select Wrangler's account and credential, which may be in the system keyring. */
const AUTH_ENV_PATTERNS = [
  /^(HOME|XDG_(CONFIG_HOME|RUNTIME_DIR)|DBUS_SESSION_BUS_ADDRESS)$/,
  /^(CLOUDFLARE|CF)_(API_TOKEN|API_KEY|EMAIL|ACCOUNT_ID|AUTH_(PROFILE|USE_KEYRING)|API_BASE_URL|COMPLIANCE_REGION)$/,
];

/** Cloudflare's error codes. */
const WORKER_NOT_FOUND_CODES: readonly unknown[] = [10007, 10090];
const AUTH_ERROR_CODES: readonly unknown[] = [6003, 6111, 9103, 9106, 9109, 10000];

const Versions = z.array(
  z.object({ id: z.string(), annotations: z.object({ 'workers/message': z.string().optional() }).nullish() }),
);

interface WranglerResult {
  readonly succeeded: boolean;
  readonly stdout: string;
  readonly errorOutput: string;
  readonly report: Report | undefined;
}

/** Runs Wrangler with the user's credential, in a temporary directory whose content Groundwork controls. */
export class CloudflareAccount {
  constructor(
    private readonly wrangler: Wrangler,
    private readonly env: Environment,
    private readonly signal: AbortSignal,
  ) {}

  /** Returns the latest versions of `workerName`, or undefined if the Worker does not exist. */
  async listVersions(workerName: string): Promise<{ id: string; message: string }[] | undefined> {
    const result = await this.run(['versions', 'list', '--json'], {
      files: new Map(),
      config: { name: workerName },
    });
    if (WORKER_NOT_FOUND_CODES.includes(result.report?.code)) return undefined;
    // A notice, for example about a proxy, can precede the JSON.
    const versions = Versions.safeParse(tryParseJson(/^\[[^]*/m.exec(result.stdout)?.[0] ?? '')).data;
    if (!result.succeeded || !versions) throw createDeployError(result);
    return versions.map(({ id, annotations }) => ({ id, message: annotations?.['workers/message'] ?? '' }));
  }

  async deploy(upload: Upload, message: string): Promise<{ url: string; version: string }> {
    const result = await this.run(['deploy', `--message=${message}`], upload);
    const version = result.report?.version_id;
    const url = result.report?.targets?.find((target) => target.startsWith('https://'));
    if (!result.succeeded || !version || url === undefined) throw createDeployError(result);
    return { url, version };
  }

  private run(args: readonly string[], { files, config }: Upload): Promise<WranglerResult> {
    const { wrangler, env, signal } = this;
    return withTempDirectory(async (cwd) => {
      new ProjectDirectory(cwd).populate(files);
      mkdirSync(path.join(cwd, 'assets'), { recursive: true });
      writeFileSync(path.join(cwd, 'wrangler.json'), JSON.stringify(config));
      const quietEnv = prepareQuietEnv(cwd);
      const { exitCode, stdout, stderr } = await runProcess({
        command: process.execPath,
        args: [wrangler.script, ...args, '--config=wrangler.json'],
        cwd,
        env: { ...createProcessEnv(env, NETWORK_VARIABLES, ...AUTH_ENV_PATTERNS), ...quietEnv },
        signal,
      });
      signal.throwIfAborted();
      const report = parseLastReport(
        await readFile(quietEnv.WRANGLER_OUTPUT_FILE_PATH, 'utf8').catch(() => ''),
      );
      const maskedStderr = Object.entries(env).reduce(
        (text, [name, value]) =>
          value && /^(CLOUDFLARE|CF)_API_(TOKEN|KEY)$/.test(name) ? text.replaceAll(value, '[secret]') : text,
        stderr,
      );
      return {
        succeeded: exitCode === 0,
        stdout: stdout.toString(),
        errorOutput: formatWranglerOutput({ stderr: maskedStderr }),
        report,
      };
    });
  }
}

function createDeployError({ report, errorOutput: words }: WranglerResult): GroundworkError {
  // Wrangler reports no error code for a missing or expired login.
  const isSignedOut = report?.message?.includes('necessary to set a CLOUDFLARE_API_TOKEN') === true;
  if (isSignedOut || AUTH_ERROR_CODES.includes(report?.code)) {
    return new GroundworkError({
      code: 'WRANGLER_AUTH_EXPIRED',
      message: isSignedOut
        ? 'Wrangler is not signed in, or its login has expired.'
        : `Cloudflare rejected Wrangler's credential. ${words}`,
      suggestion:
        'Run "wrangler login", or give poc-runner a CLOUDFLARE_API_TOKEN that may edit Workers. The token takes precedence over the login.',
    });
  }
  return new GroundworkError({
    code: 'DEPLOY_FAILED',
    message: `Wrangler could not deploy the Worker. ${words}`,
    suggestion: /more than one account|account IDs/i.test(report?.message ?? '')
      ? 'Set CLOUDFLARE_ACCOUNT_ID for poc-runner. "wrangler whoami" lists your accounts.'
      : 'Fix the reported error, and deploy again. If none is reported, see https://www.cloudflarestatus.com.',
  });
}
