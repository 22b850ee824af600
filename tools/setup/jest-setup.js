import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

/**
 * Creates one directory for all the temporary files of a run, and removes it on exit.
 * @param {{ outputFile?: string }} jestConfig
 * @returns {void}
 */
export default function setUpTestRun({ outputFile }) {
  // Jest does not create the directory of `--outputFile`.
  if (outputFile) mkdirSync(path.dirname(outputFile), { recursive: true });
  // Nx sets this for its tasks. The processes that tests start would inherit it, and print escape codes.
  delete process.env.FORCE_COLOR;

  if (process.env.GROUNDWORK_SCRATCH) return;
  const tempDirectory = mkdtempSync(path.join(tmpdir(), 'gw-'));
  process.env.GROUNDWORK_SCRATCH = tempDirectory;
  process.on('exit', () => rmSync(tempDirectory, { recursive: true, force: true }));
}
