import type { Files } from '@groundwork/git';
import { getTestCommands, readPackage } from './node-package';
import { listWorkspaces } from './workspaces';

export interface TestCommand {
  /** Relative to the project's root, which is ".". */
  readonly directory: string;
  /** One command of a `test` script, with its variables and options. */
  readonly command: string;
}

export const FRAMEWORKS = ['vitest', 'jest', 'mocha'] as const;
const NODE_TEST_COMMAND = /\b(node|tsx)\s(.*\s)?--test(\s|$)/;

/** The commands of the root's `test` script, or those of the workspaces if the root starts no supported runner itself. */
export function listTestCommands(files: Files): TestCommand[] {
  const root = getTestCommands(readPackage(files).scripts).map((command) => ({ directory: '.', command }));
  if (startsNodeRunner(root)) return root;
  const workspaces = listWorkspaces(files).flatMap(({ directory, manifest }) =>
    getTestCommands(manifest.scripts).map((command) => ({ directory, command })),
  );
  return [...root, ...workspaces];
}

/** Returns the first command in each directory that starts `runner`. */
export function findTestCommands(runner: string, commands: readonly TestCommand[]): TestCommand[] {
  const pattern = new RegExp(String.raw`(^|[\s/])_?${runner}(\.js)?(\s|$)`);
  const matches = commands.filter(({ command }) => pattern.test(command));
  return matches.filter(({ directory }, index) => directory !== matches[index - 1]?.directory);
}

/** Whether any of the commands starts node:test, Vitest, Jest or Mocha. */
export function startsNodeRunner(commands: readonly TestCommand[]): boolean {
  return (
    FRAMEWORKS.some((framework) => findTestCommands(framework, commands).length > 0) ||
    commands.some(({ command }) => NODE_TEST_COMMAND.test(command))
  );
}
