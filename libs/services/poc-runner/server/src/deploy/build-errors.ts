import { GroundworkError } from '@groundwork/contracts';

interface BuildError {
  readonly file: string;
  readonly line: number;
  readonly message: string;
}

const MAX_REPORTED_ERRORS = 20;

/** Parses esbuild's `file:line:column: ERROR: message` lines. */
export function parseBuildErrors(text: string): BuildError[] {
  return Array.from(
    text.matchAll(/^(.+?):(\d+):\d+: ERROR: (.*)$/gm),
    ([, file = '', line, message = '']) => ({
      file,
      line: Number(line),
      message: message.slice(0, 500),
    }),
  ).slice(0, MAX_REPORTED_ERRORS);
}

/** Uses `fallbackMessage` if `errors` is empty, for example when the project's build command fails. */
export function createBuildError(errors: readonly BuildError[], fallbackMessage = ''): GroundworkError {
  const errorLines = errors.map(({ file, line, message }) => `${file}:${line}: ${message}`);
  return new GroundworkError({
    code: 'BUILD_FAILED',
    message: `The Worker does not build. ${errorLines.join('\n') || fallbackMessage}`,
    suggestion:
      "Fix the error in the project's directory or with test_project, and verify with dryRun. A build has no network access.",
    details: { errors },
  });
}
