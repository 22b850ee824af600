import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { runProcess } from '@groundwork/processes';

const REMOVE_OPTIONS = { recursive: true, force: true, maxRetries: 2 };

/** Removes `directory` recursively, including subdirectories without owner permissions. Symlinks are not followed. */
export async function removeDirectory(directory: string): Promise<void> {
  try {
    await rm(directory, REMOVE_OPTIONS);
  } catch {
    await runProcess({ command: 'chmod', args: ['-R', 'u+rwx', directory], cwd: '/', env: {} });
    await rm(directory, REMOVE_OPTIONS);
  }
}

/** Calls `work` with the real path of a new private directory, and removes the directory afterwards. */
export async function withTempDirectory<T>(work: (directory: string) => Promise<T>): Promise<T> {
  const directory = await realpath(await mkdtemp(path.join(tmpdir(), 'groundwork-')));
  try {
    return await work(directory);
  } finally {
    await removeDirectory(directory);
  }
}
