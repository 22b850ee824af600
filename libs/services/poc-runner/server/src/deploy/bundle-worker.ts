import { randomUUID } from 'node:crypto';
import path from 'node:path';
import type { TempWorkspace } from '../iteration/sandbox-runner';
import { readAssets } from './assets';
import { createBuildError, parseBuildErrors } from './build-errors';
import { extractModules, type Upload } from './upload';
import type { WorkerConfig } from './worker-config';
import { formatWranglerOutput, parseLastReport, prepareQuietEnv, type Wrangler } from './wrangler';

/**
 * Runs `wrangler deploy --dry-run` in the sandbox, where the project's build command, config and `.env` can
 * access no credential.
 */
export async function bundleWorker(
  workspace: TempWorkspace,
  wrangler: Wrangler,
  config: WorkerConfig,
  workerName: string,
): Promise<Upload> {
  const { directory } = workspace;
  const tempDirectory = path.join(directory.root, `.groundwork-${randomUUID()}`);
  const env = prepareQuietEnv(tempDirectory);
  const outfile = path.join(tempDirectory, 'bundle');
  const options = ['--dry-run', `--config=${config.file}`, `--name=${workerName}`, `--outfile=${outfile}`];
  const result = await workspace.run({
    command: [process.execPath, wrangler.script, 'deploy', ...options],
    readable: [wrangler.packagesDirectory],
    env,
  });
  const readOutputFile = (file: string): Buffer =>
    [...directory.readAll([path.relative(directory.root, file)]).values()][0]?.content ?? Buffer.alloc(0);

  if (result.exitCode !== 0) {
    const report = parseLastReport(readOutputFile(env.WRANGLER_OUTPUT_FILE_PATH).toString());
    const stripRoot = (text: string): string => text.replaceAll(`${directory.root}/`, '');
    throw createBuildError(
      parseBuildErrors(stripRoot(report?.message ?? '')),
      result.exceeded ?? stripRoot(formatWranglerOutput(result)),
    );
  }
  const modules = await extractModules(readOutputFile(outfile));
  const assets = readAssets(directory, config.uploaded.assets);
  return {
    files: new Map([...modules.files, ...assets.files]),
    config: { ...config.uploaded, ...modules.config, ...assets.config, name: workerName, workers_dev: true },
  };
}
