import { GroundworkError } from '@groundwork/contracts';
import { type Change, diffFiles, type Files } from '@groundwork/git';
import { foldPath } from '../files/project-path';
import type { Snapshot } from '../projects/project';
import type { Locks, ProjectRecord } from '../projects/project-record';
import { FRAMEWORK_CONFIG } from '../runtimes/frameworks';
import { NODE_CONFIG } from '../runtimes/node-package';
import { PYTHON_CONFIG } from '../runtimes/python-requirements';
import type { RunnerConfig } from '../runtimes/runtime';
import { FRAMEWORKS } from '../runtimes/test-commands';
import type { TestRun } from './test-run';

type LockState = Locks & Pick<ProjectRecord, 'runtime'>;

function findRunnerConfig({ runtime }: LockState, path: string): RunnerConfig | undefined {
  const hasFramework = FRAMEWORKS.some((framework) => framework === runtime);
  const name = foldPath(path);
  return [...(hasFramework ? [FRAMEWORK_CONFIG] : []), ...NODE_CONFIG, ...PYTHON_CONFIG].find(([pattern]) =>
    pattern.test(name),
  );
}

export function isRunnerConfig(project: LockState, path: string): boolean {
  return findRunnerConfig(project, path) !== undefined;
}

/** Helpers, fixtures and snapshots affect a test's result as much as the test file does. */
export function isInTestDirectory(path: string): boolean {
  return /(^tests?|(^|\/)__(tests|snapshots)__)\//.test(path);
}

export function isLocked(project: LockState, path: string): boolean {
  const { locked, unlocked } = project;
  return (
    !unlocked.includes(path) && (isRunnerConfig(project, path) || locked.some((file) => file.path === path))
  );
}

/**
 * Returns the first change that violates a lock. In a file such as package.json, only the test settings are
 * locked.
 */
export function findForbiddenChange(project: LockState, changes: readonly Change[]): Change | undefined {
  const locked = new Set(project.locked.map(({ path }) => path));
  const modules = new Set([...locked].map(toModulePath));
  return changes.find(({ path, before, after }) => {
    if (project.unlocked.includes(path)) return false;
    const [, getSettings] = findRunnerConfig(project, path) ?? [];
    if (getSettings) return after?.kind === 'link' || getSettings(path, before) !== getSettings(path, after);
    return locked.has(path) || (!before && modules.has(toModulePath(path)));
  });
}

/**
 * Strips the extension and index file, because a new `helpers/__init__.py` would shadow a locked
 * `helpers.py`.
 */
function toModulePath(path: string): string {
  return foldPath(path).replace(/(\/__init__)?\.py$|(\/index)?\.[jt]sx?$/, '');
}

/** Throws if the directory cannot be committed in its current state, which only the user can fix. */
export function requireUsableDirectory({ record, checkout, committed, current }: Snapshot): void {
  checkout.requireIdleBranch();
  const forbidden = findForbiddenChange(record, diffFiles(committed, current));
  if (forbidden) throw createLockError(record, forbidden.path, 'directory');
}

export function createLockError(
  project: ProjectRecord,
  path: string,
  changedBy: 'caller' | 'directory' | 'code',
): GroundworkError {
  const subject = isRunnerConfig(project, path)
    ? `The test runner's settings in ${path} are locked`
    : `${path} is locked`;
  const unlockHint = `ask a user to allow it, through the tool "unlock_test" or with: groundwork project unlock ${project.name} ${path}`;
  const [detail, suggestion] = (
    {
      caller: ['', `Change the code, or add a new test file. If the change is needed, ${unlockHint}`],
      directory: [
        ", and there is a change to it in the project's directory",
        `Undo that change, or ${unlockHint}`,
      ],
      code: [', and the code wrote to it while the tests ran', 'Remove that write from the code.'],
    } as const
  )[changedBy];
  return new GroundworkError({
    code: 'FORBIDDEN',
    message: `${subject}${detail}. Nothing has been written.`,
    suggestion,
    details: { path },
  });
}

export function unlockPath({ locked, unlocked }: Locks, path: string): Locks {
  return { locked: locked.filter((file) => file.path !== path), unlocked: [...new Set([...unlocked, path])] };
}

/**
 * Locks a test file after it has loaded and its tests have ended. Helpers are locked only after all test
 * files have, because a helper may cause a load failure.
 */
export function updateLocks(locks: LockState, changes: readonly Change[], files: Files, run: TestRun): Locks {
  const unlocked = locks.unlocked.filter((path) => !changes.some((change) => change.path === path));
  const testNamesByPath = new Map(locks.locked.map(({ path, tests }) => [path, new Set(tests)]));
  // A test that timed out may itself contain the endless loop, so its file stays editable.
  const timedOut = run.tests.filter((test) => test.timedOut && !testNamesByPath.has(test.testFile));
  const broken = new Set([...run.broken, ...timedOut].map(({ testFile }) => testFile));
  // If a stopped run is attributed to no file, any file may have caused it.
  const endedTests = run.wasStopped && run.broken.length === 0 ? [] : run.tests;
  const executedTests = endedTests.filter(
    ({ testFile, outcome }) => outcome !== 'skipped' && !broken.has(testFile),
  );
  for (const { testFile, name } of executedTests)
    testNamesByPath.set(testFile, (testNamesByPath.get(testFile) ?? new Set<string>()).add(name));

  if (executedTests.length > 0 && broken.size === 0 && run.problem === undefined) {
    const testFiles = new Set(run.testFiles);
    const helpers = [...files.keys()].filter((path) => isInTestDirectory(path) && !testFiles.has(path));
    for (const path of helpers)
      if (!testNamesByPath.has(path) && !isRunnerConfig(locks, path)) testNamesByPath.set(path, new Set());
  }
  const locked = [...testNamesByPath].map(([path, tests]) => ({ path, tests: [...tests] }));
  return { locked: locked.filter(({ path }) => !unlocked.includes(path)), unlocked };
}
