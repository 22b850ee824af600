import type { Iteration, TestReport } from '@groundwork/poc-runner/contract';
import type { Locks } from '../projects/project-record';
import type { TestResult, TestRun } from './test-run';

const MAX_FAILURES = 50;
const MAX_NAME_LENGTH = 500;

/**
 * The status is passing if the report is complete, at least one test passed, none failed, and every locked
 * test ran.
 */
export function getTestStatus(
  run: TestRun,
  { locked }: Locks,
): { status: Iteration['status']; tests: TestReport } {
  // Mocha joins suite and test names with a space, and other runners with " > ". Locks must match after a
  // change of runner.
  const getTestKey = ({ testFile, name }: Pick<TestResult, 'testFile' | 'name'>): string =>
    `${testFile}\n${name.replaceAll(' > ', ' ')}`;
  const executedTests = run.tests.filter(({ outcome }) => outcome !== 'skipped');
  const ranKeys = new Set(executedTests.map(getTestKey));
  const missing = locked
    .flatMap(({ path, tests }) => tests.map((name) => ({ name, testFile: path })))
    .filter((test) => !ranKeys.has(getTestKey(test)));
  const missingKeys = new Set(missing.map(getTestKey));

  // If the file or the whole run failed, report that failure instead of each missing test.
  const unexplained = missing.filter(
    ({ testFile }) => run.problem === undefined && !run.broken.some((file) => file.testFile === testFile),
  );
  const failedTests = executedTests.filter(({ outcome }) => outcome === 'failed');
  const failures = [
    ...run.broken,
    ...failedTests.map(({ outcome, timedOut, ...failure }) => failure),
    ...unexplained.map((test) => ({
      ...test,
      file: test.testFile,
      message: 'This test ran before, and now it was skipped or did not run.',
    })),
  ];
  const brokenWithoutMissingTests = run.broken.filter(
    (file) => !missing.some(({ testFile }) => testFile === file.testFile),
  );
  const passed = executedTests.length - failedTests.length;
  const failed = failedTests.length + missing.length + brokenWithoutMissingTests.length;
  const skipped = run.tests.filter(
    (test) => test.outcome === 'skipped' && !missingKeys.has(getTestKey(test)),
  ).length;
  const problem = run.problem ?? (passed + failed === 0 ? 'No test ran.' : undefined);
  return {
    status: failed === 0 && problem === undefined ? 'passing' : 'failing',
    tests: {
      passed,
      failed,
      skipped,
      total: passed + failed + skipped,
      failures: failures
        .slice(0, MAX_FAILURES)
        .map((failure) => ({ ...failure, name: failure.name.slice(0, MAX_NAME_LENGTH) })),
      ...(problem !== undefined && { problem }),
      ...(run.warning !== undefined && { warning: run.warning }),
    },
  };
}
