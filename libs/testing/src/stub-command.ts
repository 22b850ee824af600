import { existsSync, renameSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { WORKSPACE } from './running-process';
import { createTempDirectory } from './temp-directory';

/** The command that runs a fake program. It is bundled once in a run, since the tests start hundreds. */
export function createStubCommand(source: URL, ...args: string[]): { command: string; args: string[] } {
  const file = fileURLToPath(source);
  const name = path.relative(WORKSPACE, file).replaceAll(path.sep, '-');
  const bundle = path.join(process.env.GROUNDWORK_SCRATCH ?? createTempDirectory(), `${name}.mjs`);
  if (!existsSync(bundle)) {
    const draft = `${bundle}.${process.pid}`;
    buildSync({ entryPoints: [file], outfile: draft, bundle: true, platform: 'node', format: 'esm' });
    renameSync(draft, bundle);
  }
  return { command: process.execPath, args: [bundle, ...args] };
}
