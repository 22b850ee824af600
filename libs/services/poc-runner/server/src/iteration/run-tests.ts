import { GroundworkError } from '@groundwork/contracts';
import { diffFiles, type Files } from '@groundwork/git';
import type { ProjectDirectory } from '../files/project-directory';
import { listParentDirectories } from '../files/project-path';
import type { ProjectRecord } from '../projects/project-record';
import type { PrepareOptions } from '../runtimes/runtime';
import { createLockError, isInTestDirectory, isRunnerConfig } from './locks';
import type { SandboxRunner } from './sandbox-runner';
import { createFailedTestRun, readTestRun, type TestRun } from './test-run';

/**
 * Above this count, whole directories are mounted read-only, because each mount slows the sandbox's start.
 */
const MAX_MOUNTS = 100;

/** Returns a failed install as a failed test run, so that the files are committed and can be corrected. */
export async function runTests(
  sandboxRunner: SandboxRunner,
  record: ProjectRecord,
  files: Files,
  options: PrepareOptions,
): Promise<TestRun> {
  const runtime = sandboxRunner.runtimes[record.runtime];
  const regularPaths = [...files].filter(([, { kind }]) => kind !== 'link').map(([path]) => path);
  const testFiles = regularPaths.filter((path) => runtime.isTest(path)).sort();
  const locked = new Set(record.locked.map(({ path }) => path));
  const protectedPaths = regularPaths.filter(
    (path) =>
      runtime.isTest(path) || isInTestDirectory(path) || locked.has(path) || isRunnerConfig(record, path),
  );
  try {
    return await sandboxRunner.withWorkspace(runtime, files, options, async (workspace) => {
      const command = [...workspace.toolchain.testCommand, ...testFiles];
      const result = await workspace.run({ command, locked: getReadOnlyMounts(protectedPaths) });
      const tamperedPath = findTamperedPath(record, workspace.directory, files, protectedPaths);
      if (tamperedPath !== undefined) throw createLockError(record, tamperedPath, 'code');
      const run = {
        ...readTestRun(result, testFiles, files, workspace.directory.root),
        warning: workspace.toolchain.warning,
      };
      if (run.testFiles.length > 0 || run.problem !== undefined) return run;
      return { ...run, problem: `No test ran. Add a file such as ${runtime.testPattern}.` };
    });
  } catch (error) {
    if (error instanceof GroundworkError && error.code === 'BUILD_FAILED')
      return createFailedTestRun(error.message);
    throw error;
  }
}

function getReadOnlyMounts(paths: readonly string[]): readonly string[] {
  return paths.length <= MAX_MOUNTS
    ? paths
    : [...new Set(paths.map((path) => listParentDirectories(path)[0] ?? path))];
}

/** Detects what the sandbox cannot prevent: a new conftest.py, or any write while the sandbox is disabled. */
function findTamperedPath(
  record: ProjectRecord,
  directory: ProjectDirectory,
  files: Files,
  protectedPaths: readonly string[],
): string | undefined {
  const directories = new Set(['.', ...protectedPaths.flatMap(listParentDirectories)]);
  const addedConfig = [...directories]
    .flatMap((parent) => directory.list(parent))
    .find((path) => !files.has(path) && isRunnerConfig(record, path));
  const protectedSet = new Set(protectedPaths);
  const before = new Map([...files].filter(([path]) => protectedSet.has(path)));
  return addedConfig ?? diffFiles(before, directory.readAll(protectedPaths))[0]?.path;
}
