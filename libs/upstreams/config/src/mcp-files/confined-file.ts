import { GroundworkError } from '@groundwork/contracts';
import { isWithin, readTextFile, resolveRealPath } from '@groundwork/files';

/** Reads `file`. Throws if a symlink resolves outside `checkout`. A missing file reads as empty. */
export function readConfinedFile(file: string, checkout: string | undefined): string {
  if (checkout === undefined || isWithin(checkout, requireRealPath(file))) return readTextFile(file);
  throw new GroundworkError({
    code: 'FORBIDDEN',
    message: `${file} leads out of the project through a link, which is not followed.`,
    suggestion: 'If the link is your own, name the file that it leads to.',
  });
}

function requireRealPath(file: string): string {
  try {
    return resolveRealPath(file);
  } catch (cause) {
    throw new GroundworkError(
      {
        code: 'NOT_CONFIGURED',
        message: `${file} cannot be read: ${String(cause)}`,
        suggestion: 'Check its directory, and any link on the way to it.',
      },
      { cause },
    );
  }
}
