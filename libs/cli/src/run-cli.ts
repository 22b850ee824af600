import { runRootCommand } from '@groundwork/commands';
import type { CliRegistry } from './cli-registry';
import { createProgram } from './program';

export function runCli(args: readonly string[], registry: CliRegistry): Promise<void> {
  return runRootCommand(createProgram(registry), rewriteHelpCommand(args));
}

/** Commander's `help` command reads only one word, and most command names have two. */
function rewriteHelpCommand(args: readonly string[]): readonly string[] {
  return args[0] === 'help' && args.length > 2 ? [...args.slice(1), '--help'] : args;
}
