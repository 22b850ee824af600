import { GroundworkError } from '@groundwork/contracts';
import type { Files } from '@groundwork/git';
import type { TestRun } from '../iteration/test-run';
import { describeFailures } from './prompt';

/**
 * Requires that the acceptance tests load and fail. A test that passes without an implementation proves
 * nothing, and one that does not load cannot be locked.
 */
export function requireFailingFirst({ tests, broken, problem }: TestRun, previousFiles: Files): void {
  const reject = (message: string, suggestion: string): never => {
    throw new GroundworkError({
      code: 'VALIDATION_ERROR',
      message,
      suggestion: `Nothing was written. ${suggestion}`,
    });
  };
  if (problem !== undefined || broken.length > 0)
    reject(
      `The acceptance tests did not run.\n${describeFailures({ failures: [...broken], problem })}`,
      'Send all the files again, with every module that the tests import.',
    );
  if (!tests.some(({ testFile, outcome }) => outcome === 'failed' && !previousFiles.has(testFile)))
    reject(
      'No test in a new file failed, so the acceptance tests prove nothing.',
      'Send all the files again, with real tests and without the implementation.',
    );
}
