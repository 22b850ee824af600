import type { Tool } from '@groundwork/contracts';

/** Returns `process get` for `process get <name>`. */
export function getCommandName({ command }: Pick<Tool, 'command'>): string {
  return command.replace(/ [<[].*/, '');
}

export function toFlagName(argument: string): string {
  return `--${argument.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}
