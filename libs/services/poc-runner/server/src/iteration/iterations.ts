import { GroundworkError } from '@groundwork/contracts';
import { type Change, diffFiles, type Files, isSameFile } from '@groundwork/git';
import { SETTINGS } from '@groundwork/host';
import { type IterationResult, MAX_LISTED_PATHS } from '@groundwork/poc-runner/contract';
import { Inject, Injectable } from '@nestjs/common';
import { applyEdits, type Edit } from '../files/apply-edits';
import { enforceFilesSize, enforceProjectSize } from '../files/project-size';
import { type Project, rejectIgnoredOverwrites, type Snapshot } from '../projects/project';
import type { ProjectRecord } from '../projects/project-record';
import { selectRuntime } from '../runtimes/select-runtime';
import type { Settings } from '../settings';
import { createLockError, findForbiddenChange, updateLocks } from './locks';
import { runTests } from './run-tests';
import { SandboxRunner } from './sandbox-runner';
import type { TestRun } from './test-run';
import { getTestStatus } from './test-status';

const MAX_STORED_ITERATIONS = 200;

export interface IterationOptions {
  /** The commit message. */
  readonly summary?: string;
  /** The files that the edits are based on. An edit to a file that has changed since then is rejected. */
  readonly baseFiles?: Files;
  readonly signal: AbortSignal;
  readonly onStep?: (step: string) => void;
  /** Called with the test run before anything is written. It throws to reject the iteration. */
  readonly validateRun?: (run: TestRun) => void;
  /** A record update that is stored atomically with the iteration. */
  readonly updateRecord?: (record: ProjectRecord) => ProjectRecord;
}

/**
 * Runs one iteration with its guardrails: write, install, test, commit and record. An iteration that throws
 * has written nothing.
 */
@Injectable()
export class Iterations {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(SandboxRunner) private readonly sandboxRunner: SandboxRunner,
  ) {}

  run(project: Project, edits: readonly Edit[], options: IterationOptions): Promise<IterationResult> {
    const getEditedFiles = ({ current }: Snapshot): Files => {
      const { baseFiles = current } = options;
      enforceProjectSize(this.settings.poc, edits.filter(({ content }) => content !== null).length, 0);
      const files = applyEdits(current, edits);
      const conflict = diffFiles(current, files).find(
        ({ path, before }) => !isSameFile(baseFiles.get(path), before),
      );
      if (conflict) throw createConflictError(conflict.path);
      return files;
    };
    return this.iterate(project, getEditedFiles, options);
  }

  /**
   * Adds an iteration that reverts `iterationNumbers`. Files that are locked or were changed later are kept.
   */
  async undo(
    project: Project,
    iterationNumbers: readonly number[],
    options: IterationOptions,
  ): Promise<IterationResult> {
    const reversals: Change[] = [];
    for (const { number, commit, base = commit } of (await project.getRecord()).iterations.toReversed()) {
      if (iterationNumbers.includes(number))
        reversals.push(
          ...diffFiles(await project.getCommitFiles(commit), await project.getCommitFiles(base)),
        );
    }
    const getRestoredFiles = ({ record, current }: Snapshot): Files => {
      const files = new Map(current);
      for (const change of reversals) {
        if (!isSameFile(files.get(change.path), change.before) || findForbiddenChange(record, [change]))
          continue;
        if (change.after) files.set(change.path, change.after);
        else files.delete(change.path);
      }
      return files;
    };
    return this.iterate(project, getRestoredFiles, options);
  }

  private iterate(
    project: Project,
    getFiles: (snapshot: Snapshot) => Files,
    options: IterationOptions,
  ): Promise<IterationResult> {
    return project.runExclusive(async () => {
      // If another replica committed first, rerun the tests on top of its commit.
      for (;;) {
        const snapshot = await project.takeSnapshot();
        const result = await this.tryIteration(project, snapshot, getFiles(snapshot), options);
        if (result) return result;
      }
    }, options.signal);
  }

  private async tryIteration(
    project: Project,
    snapshot: Snapshot,
    files: Files,
    options: IterationOptions,
  ): Promise<IterationResult | undefined> {
    const { record, committed, current } = snapshot;
    const { signal, onStep } = options;
    snapshot.checkout.requireIdleBranch();
    enforceFilesSize(files, this.settings.poc);
    const changes = diffFiles(committed, files);
    const forbiddenChange = findForbiddenChange(record, changes);
    if (forbiddenChange)
      throw createLockError(
        record,
        forbiddenChange.path,
        isSameFile(current.get(forbiddenChange.path), forbiddenChange.after) ? 'directory' : 'caller',
      );
    const runtime = selectRuntime(record.runtime, files);
    rejectIgnoredOverwrites(snapshot, files);
    await project.requireHistoryCapacity(snapshot, changes);

    onStep?.('Running the tests');
    const onInstall = (): void => onStep?.('Installing the dependencies, then running the tests');
    const run = await runTests(this.sandboxRunner, { ...record, runtime }, files, { signal, onInstall });
    signal.throwIfAborted();
    options.validateRun?.(run);

    const { status, tests } = getTestStatus(run, record);
    const { failures, problem, warning, ...counts } = tests;
    const number = (record.iterations.at(-1)?.number ?? 0) + 1;
    const summary =
      (options.summary ?? '')
        .replace(/[\s\p{Cc}]+/gu, ' ')
        .trim()
        .slice(0, 200) || `Iteration ${number}`;
    const message = `${summary}\n\nTests: ${status}, ${counts.passed} of ${counts.total} passed.`;
    const saved = await project.commit(snapshot, files, message, (latest, base) => {
      const iteration = {
        number,
        status,
        summary,
        commit: latest.head,
        base,
        branch: latest.branch,
        at: new Date().toISOString(),
        ...counts,
      };
      const iterations = [...latest.iterations, iteration].slice(-MAX_STORED_ITERATIONS);
      const recorded = {
        ...latest,
        ...updateLocks({ ...latest, runtime }, changes, files, run),
        runtime,
        tests,
        iterations,
      };
      return options.updateRecord?.(recorded) ?? recorded;
    });
    if (!saved) return undefined;

    const lockedBefore = new Set(record.locked.map(({ path }) => path));
    const newlyLocked = saved.locked.map(({ path }) => path).filter((path) => !lockedBefore.has(path));
    const output = status === 'failing' && run.output !== '' ? { output: run.output } : {};
    return {
      name: record.name,
      status,
      iteration: number,
      commit: saved.head,
      tests,
      newlyLocked: newlyLocked.slice(0, MAX_LISTED_PATHS),
      ...output,
    };
  }
}

function createConflictError(path: string): GroundworkError {
  return new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: `Someone else has changed ${path} since it was read. Nothing has been written.`,
    suggestion: 'Read the file again, and resend your change.',
  });
}
