import { cpSync, existsSync } from 'node:fs';
import path from 'node:path';
import { runGitSync } from './github/repositories';
import { WORKSPACE } from './running-process';
import { createTempDirectory } from './temp-directory';

/** A new repository that holds the working tree as it is now, committed or not. */
export function copyWorkspace(): string {
  const copy = createTempDirectory();
  const files = runGitSync(WORKSPACE, ['ls-files', '-z', '--cached', '--others', '--exclude-standard']).split(
    '\0',
  );
  for (const file of files.filter((name) => name && existsSync(path.join(WORKSPACE, name))))
    cpSync(path.join(WORKSPACE, file), path.join(copy, file));
  runGitSync(copy, ['init']);
  runGitSync(copy, ['add', '--all']);
  runGitSync(copy, ['commit', '-m', 'Snapshot']);
  return copy;
}
