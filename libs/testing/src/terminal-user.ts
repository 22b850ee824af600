import { BIN, type CliHarness } from './cli-harness';
import { type ProcessOutput, RunningProcess } from './running-process';
import { getTestExecutable } from './test-executable';

/** Python's standard library is the one way to a pseudo-terminal that Linux and macOS share. */
const ON_A_TERMINAL = `
import os, pty, sys
command = ["sh", "-c", 'stty cols 200 rows 50; exec "$@"', "sh", *sys.argv[1:]]
sys.exit(os.waitstatus_to_exitcode(pty.spawn(command)))`;

/** Runs a command on a real terminal, and presses each key once its question has been asked. */
export async function runInTerminal(
  { project, env }: CliHarness,
  args: readonly string[],
  answers: readonly (readonly [question: RegExp, key: string])[],
): Promise<ProcessOutput> {
  const program = new RunningProcess(
    getTestExecutable('python3'),
    ['-c', ON_A_TERMINAL, process.execPath, BIN, ...args],
    {
      cwd: project,
      env: { ...env, NO_COLOR: '1' },
    },
  );
  try {
    for (const [question, key] of answers) {
      await program.printed(question);
      program.child.stdin.write(key);
    }
  } catch (error) {
    await program.stop();
    throw error;
  }
  return program.finished;
}
