import { unescape } from 'node:querystring';
import { stripVTControlCharacters } from 'node:util';
import type { Files } from '@groundwork/git';
import { tryParseJson } from '@groundwork/json';
import type { TestFailure } from '@groundwork/poc-runner/contract';
import type { SandboxResult } from '@groundwork/sandbox';
import * as z from 'zod';

const MAX_MESSAGE_LENGTH = 2000;
const MAX_OUTPUT_LENGTH = 4000;

const Outcome = z.enum(['passed', 'failed', 'skipped']);
const FailureFields = z.object({
  file: z.string(),
  message: z.string().default(''),
  stack: z.string().default(''),
});
const Progress = z.object({ event: z.enum(['start', 'end']), file: z.string(), name: z.string().optional() });
type Progress = z.infer<typeof Progress>;

/** One line of a runner's report. runners/README.md describes the format. */
const RunnerEvent = z.discriminatedUnion('event', [
  FailureFields.extend({
    event: z.literal('test'),
    name: z.string(),
    outcome: Outcome,
    timedOut: z.boolean().default(false),
  }),
  FailureFields.extend({ event: z.literal('broken') }),
  Progress,
  z.object({ event: z.literal('done') }),
]);

export interface TestResult extends TestFailure {
  readonly outcome: z.infer<typeof Outcome>;
  /** Whether the runner's own timeout ended it. */
  readonly timedOut: boolean;
}

/** A runner's report, before it is compared with the locked tests of earlier runs. */
export interface TestRun {
  readonly testFiles: readonly string[];
  readonly tests: readonly TestResult[];
  /** Files that did not load, did not end, or failed outside their tests. */
  readonly broken: readonly TestFailure[];
  /** Why the report is incomplete or unreliable. */
  readonly problem: string | undefined;
  /** Whether a limit of the sandbox stopped the run. */
  readonly wasStopped: boolean;
  readonly warning?: string;
  readonly output: string;
}

export function createFailedTestRun(problem: string): TestRun {
  return { testFiles: [], tests: [], broken: [], problem, wasStopped: false, output: '' };
}

/** `root` is the temporary directory in which `files` were tested. */
export function readTestRun(
  result: SandboxResult,
  testFiles: readonly string[],
  files: Files,
  root: string,
): TestRun {
  const cleanOutput = (text: string): string =>
    stripVTControlCharacters(text)
      .replace(/^\s+at .*\bnode:.*\n?/gm, '')
      .replaceAll(`file://${root}/`, '')
      .replaceAll(`${root}/`, '')
      .trim();
  const toTestFailure = (
    name: string,
    { file, message, stack }: z.infer<typeof FailureFields>,
  ): TestFailure => ({
    name,
    testFile: file,
    ...(findSourceLocation(stack, root, files) ?? { file }),
    message: truncateMiddle(cleanOutput(message)),
  });

  const tests: TestResult[] = [];
  const broken: TestFailure[] = [];
  const nameCounts = new Map<string, number>();
  const running: Progress[] = [];
  let isDone = false;
  for (const text of result.stdout.toString().split('\n')) {
    const line = RunnerEvent.safeParse(tryParseJson(text)).data;
    if (line?.event === 'done') isDone = true;
    else if (line?.event === 'broken') broken.push(toTestFailure(line.file, line));
    else if (line?.event === 'start' || line?.event === 'end') trackProgress(running, line);
    else if (line?.event === 'test' && files.has(line.file)) {
      // Tests with the same name get a numeric suffix, so that each is locked separately.
      const key = `${line.file}\n${line.name}`;
      const occurrence = (nameCounts.get(key) ?? 0) + 1;
      nameCounts.set(key, occurrence);
      tests.push({
        ...toTestFailure(occurrence === 1 ? line.name : `${line.name} (${occurrence})`, line),
        outcome: line.outcome,
        timedOut: line.timedOut,
      });
    }
  }
  if (!isDone || result.exceeded !== undefined)
    broken.push(
      ...describeUnfinished(
        running.filter(({ file }) => files.has(file)),
        result.exceeded,
      ),
    );
  const isExitCodeExplained =
    broken.length > 0 || tests.length === 0 || tests.some(({ outcome }) => outcome === 'failed');
  const problem = result.exceeded ?? describeAbnormalExit(isDone, isExitCodeExplained ? 0 : result.exitCode);
  return {
    // A framework also discovers test files through its own config.
    testFiles: [...new Set([...testFiles, ...[...tests, ...broken].map(({ testFile }) => testFile)])],
    tests,
    broken,
    problem,
    wasStopped: result.exceeded !== undefined,
    output: cleanOutput(result.stderr).slice(-MAX_OUTPUT_LENGTH),
  };
}

function trackProgress(running: Progress[], progress: Progress): void {
  if (progress.event === 'start') {
    running.push(progress);
    return;
  }
  const index = running.findLastIndex(({ file, name }) => file === progress.file && name === progress.name);
  if (index >= 0) running.splice(index, 1);
}

/** One failure for each file that had not ended, named after its innermost running test if the runner reports tests. */
function describeUnfinished(running: readonly Progress[], reason = 'The process exited.'): TestFailure[] {
  return Array.from(
    Map.groupBy(running, ({ file }) => file),
    ([file, entries]) => {
      const name = entries.findLast((entry) => entry.name !== undefined)?.name;
      const message = `This ${name === undefined ? 'file' : 'test'} did not end. ${reason}`;
      return { name: name ?? file, testFile: file, file, message };
    },
  );
}

function describeAbnormalExit(isDone: boolean, exitCode: number | undefined): string | undefined {
  if (!isDone) return 'The test runner ended before it had finished its report.';
  return exitCode === 0
    ? undefined
    : `The test runner reported no failure, but its exit code was ${exitCode ?? 'a signal'}.`;
}

/** Returns the innermost location in `stack` that is in one of `files`. */
function findSourceLocation(
  stack: string,
  root: string,
  files: Files,
): { file: string; line: number } | undefined {
  for (const rest of stack.split(`${root}/`).slice(1)) {
    const [, path = '', line] = /^(.+?):(\d+)/.exec(rest) ?? [];
    const file = [path, unescape(path)].find((candidate) => files.has(candidate));
    if (file !== undefined) return { file, line: Number(line) };
  }
  return undefined;
}

/** Keeps both ends, because a traceback has its cause at the end and an assertion message at the start. */
function truncateMiddle(message: string): string {
  const half = MAX_MESSAGE_LENGTH / 2;
  return message.length <= MAX_MESSAGE_LENGTH
    ? message
    : `${message.slice(0, half)}\n…\n${message.slice(-half)}`;
}
