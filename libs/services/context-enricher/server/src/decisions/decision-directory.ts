import path from 'node:path';
import { GroundworkError } from '@groundwork/contracts';
import { isWithin, resolveRealDirectory } from '@groundwork/files';

/**
 * Returns the real path of `input`, relative to the project. A missing directory and one outside the project
 * give the same error, so that neither is revealed.
 */
export function resolveDecisionDirectory(root: string, input: string): string {
  const directory = resolveRealDirectory(path.resolve(root, input));
  if (directory !== undefined && isWithin(root, directory)) return path.relative(root, directory);
  throw new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: `The directory of decision records, "${input}", is not a directory inside the project.`,
    suggestion:
      'Correct adrDirectory, or "decisions" under research in config.yaml. Without it, records are found wherever they sit.',
  });
}
