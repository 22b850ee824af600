import type { File, Files } from '@groundwork/git';
import type { SandboxedCommand } from '@groundwork/sandbox';

/** The paths, commands and variables that a project's code needs in the sandbox. */
export interface Toolchain extends Required<Pick<SandboxedCommand, 'readable' | 'binDirectories'>> {
  /** The command of a script in `runners/`. The caller appends the test files. */
  readonly testCommand: readonly string[];
  /** The symbolic links to create in the workspace, as link path to target. */
  readonly links: Readonly<Record<string, string>>;
  /** The environment variables for the project's preview server. */
  readonly serverEnv: Readonly<Record<string, string>>;
  /** How the installed dependencies differ from what the project declares. */
  readonly warning?: string;
}

/** A language, with its test runner and its package manager. */
export interface Runtime {
  readonly testPattern: string;
  isTest(path: string): boolean;
  /** Installs the dependencies unless they are cached. Throws BUILD_FAILED if the install fails. */
  prepare(files: Files, options: PrepareOptions): Promise<Toolchain>;
  /** Returns a shell command that starts a server on `PORT`, or undefined if the project has none. */
  getStartCommand(files: Files): string | undefined;
}

export interface PrepareOptions {
  readonly signal: AbortSignal;
  readonly onInstall?: () => void;
}

/**
 * A path pattern, and a function that serializes the test runner settings of a matching file for comparison.
 */
export type RunnerConfig = readonly [
  path: RegExp,
  getSettings: (path: string, file: File | undefined) => string,
];

export function readWholeFile(_path: string, file: File | undefined): string {
  return file ? `${file.kind} ${file.content.toString('latin1')}` : '';
}
