import { type Command, CommanderError } from 'commander';
import { BooleanFlagCommand } from './boolean-flag-command';
import type { GlobalFlags } from './command-context';
import { EXIT_CODES } from './exit-codes';

/** The top-level command of the CLI or of an app, with the options of `GlobalFlags`. */
export function createRootCommand(name: string, version: string): Command {
  return new BooleanFlagCommand(name)
    .version(version)
    .option(
      '--project <folder>',
      'The repository to work on (default: the current directory, or where init was run above it)',
    )
    .option('--config <file>', 'The settings file (default: config.yaml in the state directory)')
    .option(
      '--mcp-config <file>',
      "The MCP servers to put behind the gateway (default: the project's, once trusted)",
    )
    .option('--url <url>', 'Send the command to a running gateway')
    .option('--json', 'Print the result as JSON')
    .showHelpAfterError('Add --help to see the usage.')
    .exitOverride();
}

/** Parses `args` and runs the command's action. On an error, prints it and sets the exit code. */
export async function runRootCommand(command: Command, args: readonly string[]): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) stream.on('error', ignoreClosedPipe);
  try {
    await command.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError)
      process.exitCode = error.exitCode === 0 ? EXIT_CODES.success : EXIT_CODES.usage;
    else (await import('./report-failure')).reportFailure(error, command.opts<GlobalFlags>());
  }
}

/** EPIPE is expected when a reader such as `head` exits early. */
function ignoreClosedPipe(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') throw error;
}
