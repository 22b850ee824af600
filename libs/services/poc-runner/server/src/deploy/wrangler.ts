import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { InstalledExecutables } from '@groundwork/config';
import { GroundworkError, type HealthCheck } from '@groundwork/contracts';
import { tryParseJson } from '@groundwork/json';
import type { ProcessResult } from '@groundwork/processes';
import { maskSecrets } from '@groundwork/secrets';
import * as z from 'zod';
import { checkOptional } from '../check-optional';
import type { Settings } from '../settings';

export interface Wrangler {
  /** The path of Wrangler's JavaScript entry point. */
  readonly script: string;
  /** The `node_modules` directory that contains Wrangler and its dependencies. */
  readonly packagesDirectory: string;
}

/** One line of Wrangler's machine-readable output file. */
const Report = z.object({
  type: z.enum(['deploy', 'command-failed']),
  message: z.string().optional(),
  code: z.unknown().optional(),
  version_id: z.string().nullish(),
  targets: z.array(z.string()).optional(),
});
export type Report = z.infer<typeof Report>;

/** Ignores a Wrangler inside a checkout or a PoC, because the executable receives the credential. */
export function findWrangler(settings: Settings, directory?: string): Wrangler {
  const executable = findWranglerExecutable(settings, directory);
  const script = executable === undefined ? '' : realpathSync(executable);
  const packagesDirectory = /^.*?\/node_modules(?=\/)/.exec(script)?.[0];
  if (packagesDirectory !== undefined && script.endsWith('.js')) return { script, packagesDirectory };
  throw new GroundworkError({
    code: 'NOT_CONFIGURED',
    message: executable
      ? `${executable} is a launcher, which cannot run in the sandbox.`
      : `Wrangler is not on the PATH${settings.natsUrl === undefined ? '' : ' of poc-runner'}.`,
    suggestion:
      'Run "npm install --global wrangler". Deploying also needs "wrangler login", which a dry run does not.',
  });
}

/** Does not run Wrangler, so the login is not verified. */
export function checkWrangler(settings: Settings): HealthCheck {
  return checkOptional(
    'Wrangler',
    'To deploy a Worker, run "npm install --global wrangler".',
    () =>
      findWranglerExecutable(settings) &&
      `${findWrangler(settings).script}. Its login is not tried until a deploy.`,
  );
}

function findWranglerExecutable(
  { variables, project, home }: Settings,
  directory?: string,
): string | undefined {
  const untrustedDirectories = [directory, home, project].filter((candidate) => candidate !== undefined);
  return new InstalledExecutables(variables, untrustedDirectories).find('wrangler');
}

/**
 * Returns the variables that disable Wrangler's prompts and telemetry, and that put its files in
 * `workDirectory`.
 */
export function prepareQuietEnv(
  workDirectory: string,
): Record<string, string> & { WRANGLER_OUTPUT_FILE_PATH: string } {
  // After an error, Wrangler queries the npm registry for updates. No option disables that, but a fresh cache
  // entry does.
  const tempDirectory = path.join(workDirectory, 'tmp');
  const cacheFile = path.join(tempDirectory, 'update-check', 'wrangler-latest.json');
  mkdirSync(path.dirname(cacheFile), { recursive: true });
  writeFileSync(cacheFile, JSON.stringify({ latest: null, lastUpdate: Date.now() }));
  return {
    TMPDIR: tempDirectory,
    CI: 'true',
    WRANGLER_SEND_METRICS: 'false',
    WRANGLER_SEND_ERROR_REPORTS: 'false',
    WRANGLER_HIDE_BANNER: 'true',
    CLOUDFLARE_CF_FETCH_ENABLED: 'false',
    WRANGLER_LOG_PATH: path.join(workDirectory, 'logs'),
    WRANGLER_CACHE_DIR: path.join(workDirectory, 'cache'),
    WRANGLER_OUTPUT_FILE_PATH: path.join(workDirectory, 'report'),
  };
}

export function parseLastReport(lines: string): Report | undefined {
  return lines
    .split('\n')
    .flatMap((line) => Report.safeParse(tryParseJson(line)).data ?? [])
    .at(-1);
}

/** Returns the end of Wrangler's stderr, with secrets masked and control characters removed. */
export function formatWranglerOutput({ stderr }: Pick<ProcessResult, 'stderr'>): string {
  return maskSecrets(stripVTControlCharacters(stderr))
    .replace(/^.*Logs were written to.*$/m, '')
    .replace(/\n\s*\n/g, '\n')
    .trim()
    .slice(-2000);
}
