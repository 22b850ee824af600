import {
  type CliUsage,
  type CommandUsage,
  getCommandName,
  parsePort,
  type ToolInput,
  type ToolUsage,
} from '@groundwork/commands';
import { Argument, type Command, Option } from 'commander';
import { createFileOptions, createOptions, type FieldSchema, isField } from './tool-options';

type Groups = CliUsage['groups'];
type CommandAction = (command: Command, input: ToolInput) => Promise<void>;

/** Adds the command that is generated from a tool's contract, with its arguments, flags and help. */
export function addToolCommand(
  program: Command,
  groups: Groups,
  tool: ToolUsage,
  action: CommandAction,
): void {
  const command = createNestedCommand(program, groups, getCommandName(tool));
  const { properties = {}, required = [] } = tool.input;
  const fields = new Map(
    Object.entries(properties).filter((entry): entry is [string, FieldSchema] => isField(entry[1])),
  );
  const positionalNames: string[] = tool.command.match(/(?<=[<[])\w+/g) ?? [];

  command.summary(tool.description.replace(/\.( .*)?$/, '')).description(tool.description);
  for (const [index, name] of positionalNames.entries()) {
    // The last argument is variadic, so that a question needs no quotes.
    const label = index === positionalNames.length - 1 ? `${name}...` : name;
    command.addArgument(
      new Argument(required.includes(name) ? `<${label}>` : `[${label}]`, fields.get(name)?.description),
    );
  }
  for (const [name, field] of fields) {
    if (positionalNames.includes(name)) continue;
    const createFieldOptions = name === tool.localFiles ? createFileOptions : createOptions;
    for (const option of createFieldOptions(name, field, required.includes(name)))
      command.addOption(tool.isInteractive ? option.makeOptionMandatory(false) : option);
  }
  for (const { flag, description } of tool.views) command.option(`--${flag}`, description);
  command.action(() => {
    const positionals = positionalNames
      .map((name, index): [string, string] => [name, [command.processedArgs[index]].flat().join(' ')])
      .filter(([name, value]) => value !== '' || required.includes(name));
    return action(command, { ...command.opts(), ...Object.fromEntries(positionals) });
  });
}

/** Adds a command that a service declares with `defineCli`. */
export function addServiceCommand(
  program: Command,
  groups: Groups,
  usage: CommandUsage,
  action: CommandAction,
): void {
  const command = createNestedCommand(program, groups, usage.name).description(usage.description);
  for (const [syntax, description] of Object.entries(usage.arguments ?? {}))
    command.argument(syntax, description);
  for (const { flags, description, type } of usage.options ?? []) {
    const option = new Option(flags, description);
    command.addOption(type === 'port' ? option.argParser(parsePort) : option);
  }
  command.action(() => {
    const positionals = command.registeredArguments.map((argument, index): [string, unknown] => [
      argument.name(),
      command.processedArgs[index],
    ]);
    return action(command, { ...command.opts(), ...Object.fromEntries(positionals) });
  });
}

/** Creates the command `commandName`, such as `process get`, and each missing group above it. */
function createNestedCommand(program: Command, groups: Groups, commandName: string): Command {
  return commandName
    .split(' ')
    .reduce(
      (parent, word) =>
        parent.commands.find((command) => command.name() === word) ??
        parent.command(word).description(groups[word] ?? ''),
      program,
    );
}
