import {
  addGatewayOptions,
  addServiceOptions,
  type CommandUsage,
  createRootCommand,
  parsePort,
  type ServerFlags,
  Terminal,
} from '@groundwork/commands';
import { resolvePackagePath } from '@groundwork/files';
import type { ClientName } from '@groundwork/upstreams/config';
import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import type { CliRegistry } from './cli-registry';
import type { RestoreFlags } from './commands/backup';
import { completeWords, COMPLETION_SCRIPTS } from './commands/completion';
import type { ConnectFlags } from './commands/connect/connect';
import type { LoginFlags } from './commands/login/login';
import { addServiceCommand, addToolCommand } from './commands/tool-commands';
import type { TrustFlags } from './commands/trust/trust';
import type { Invocation } from './invocation';
import { CLIENT_NAMES, SCOPES, VERSION } from './usage.static';

/** Declares every command. Each action imports its code lazily, to keep `--help` fast. */
export function createProgram(registry: CliRegistry): Command {
  const program = createRootCommand('groundwork', VERSION)
    .description(
      "Your team's procedures, cited answers about your repository, your MCP servers behind one guard, and a path from an idea to a tested proof of concept.",
    )
    .configureHelp({ showGlobalOptions: true })
    .addHelpText('after', () => `\nThe manual is in ${resolvePackagePath('docs')}`);

  addToolCommands(program.commandsGroup('Tools:'), registry);
  addServerCommands(program.commandsGroup('Servers:'), registry);
  addSetupCommands(program.commandsGroup('Set-up:'), registry);
  return program.helpCommand('help [command]', 'Show the help for a command');
}

function addToolCommands(program: Command, registry: CliRegistry): void {
  const { groups, tools } = registry.usage;
  for (const tool of tools) {
    addToolCommand(program, groups, tool, async (command, input) =>
      (await import('./commands/run-tool-command')).runToolCommand(
        registry,
        command.optsWithGlobals(),
        tool,
        input,
      ),
    );
  }
  addServiceCommands(program, registry, 'tools');
  program
    .command('tools')
    .description("List every tool that can be called, or show one tool's arguments")
    .argument('[tool]', 'A name from the list')
    .action(async (tool: string | undefined, _flags, command: Command) =>
      (await import('./commands/tools')).printTools(await createInvocation(registry, command), tool),
    );
  program
    .command('call')
    .description('Call any tool by its name')
    .argument('<tool>', 'A name from "groundwork tools"')
    .argument('[json]', 'Its arguments as a JSON object, or - to read them from stdin')
    .action(async (tool: string, json: string | undefined, _flags, command: Command) =>
      (await import('./commands/call')).callByName(await createInvocation(registry, command), tool, json),
    );
}

function addServiceCommands(program: Command, registry: CliRegistry, section: CommandUsage['section']): void {
  const { groups, commands } = registry.usage;
  for (const usage of commands.filter((command) => (command.section ?? 'tools') === section)) {
    addServiceCommand(program, groups, usage, async (command, input) =>
      (await import('./commands/run-tool-command')).runServiceCommand(
        await createInvocation(registry, command),
        usage.service,
        usage.name,
        input,
      ),
    );
  }
}

function addServerCommands(program: Command, registry: CliRegistry): void {
  addGatewayOptions(program.command('serve')).action(async (flags: ServerFlags, command: Command) =>
    (await import('./commands/serve')).runServeCommand(
      await createInvocation(registry, command, 'info'),
      flags,
    ),
  );
  addServiceOptions(program.command('service'))
    .addArgument(new Argument('<name>', 'The service').choices(registry.usage.services))
    .action(async (name: string, flags: ServerFlags, command: Command) =>
      (await import('./commands/serve')).runReplicaCommand(
        await createInvocation(registry, command, 'info'),
        name,
        flags,
      ),
    );
  program
    .command('backup')
    .description('Copy everything in the store to a new file')
    .argument('<file>', 'The file to write, such as groundwork.jsonl.gz')
    .action(async (file: string, _flags, command: Command) =>
      (await import('./commands/backup')).runBackup(await createInvocation(registry, command), file),
    );
  program
    .command('restore')
    .description('Add what a backup holds to the store')
    .argument('<file>', 'A file from "groundwork backup"')
    .addOption(
      new Option('--overwrite', "Where the store differs, take the backup's version").conflicts(
        'keepExisting',
      ),
    )
    .option('--keep-existing', "Where the store differs, keep the store's version")
    .action(async (file: string, flags: RestoreFlags, command: Command) =>
      (await import('./commands/backup')).runRestore(await createInvocation(registry, command), file, flags),
    );
}

function addSetupCommands(program: Command, registry: CliRegistry): void {
  addServiceCommands(program, registry, 'setup');
  program
    .command('connect')
    .description('Set up an MCP client to start Groundwork for this project')
    .addArgument(new Argument('<client>', 'The client').choices(CLIENT_NAMES).argParser(parseClient))
    .option('--print', 'Only print the entry')
    .addOption(new Option('--scope <scope>', "Write to your own file, or to the project's").choices(SCOPES))
    .option('--file <file>', "The client's file, when it is not in the usual place")
    .option('--name <name>', "The entry's name", parseServerName, 'groundwork')
    .option('--replace', 'Replace an entry of that name which was set up differently')
    .addOption(
      new Option('--move', "Move the client's own servers behind the gateway without asking").conflicts(
        'print',
      ),
    )
    .option('--no-move', 'Do not offer to move them')
    .addOption(
      new Option('--move-back', "Only put the moved servers back in the client's file").conflicts([
        'print',
        'move',
      ]),
    )
    .addOption(
      new Option('--remove', 'Remove the entry, and put the moved servers back').conflicts([
        'print',
        'move',
        'moveBack',
        'replace',
      ]),
    )
    .action(async (client: ClientName, flags: ConnectFlags, command: Command) =>
      (await import('./commands/connect/connect')).runConnect(
        await createInvocation(registry, command),
        client,
        flags,
      ),
    );
  program
    .command('trust')
    .description("Review the MCP servers in this project's files, and let the gateway start them")
    .argument('[server...]', 'Only these (default: all)')
    .option('--list', 'Only show which are trusted')
    .addOption(new Option('--revoke', 'Stop trusting them').conflicts('list'))
    .action(async (servers: string[], flags: TrustFlags, command: Command) =>
      (await import('./commands/trust/trust')).runTrust(
        await createInvocation(registry, command),
        servers,
        flags,
      ),
    );
  program
    .command('login')
    .description('Sign in: on this machine, to a gateway, or to a server behind this one')
    .argument('[target]', "A gateway's URL, or a server's name (default: this machine's identity provider)")
    .addOption(new Option('--device', 'Sign in with a code, from a browser on any device').conflicts('port'))
    .option('--client-id <id>', 'The app to sign in as, where clients cannot register themselves')
    .option('--port <number>', 'The port that the browser comes back to (default: any free one)', parsePort)
    .option('--scope <scope...>', 'The scopes to ask for (default: those that the server names)')
    .action(async (target: string | undefined, flags: LoginFlags, command: Command) =>
      (await import('./commands/login/login')).runLogin(
        await createInvocation(registry, command),
        target,
        flags,
      ),
    );
  program
    .command('logout')
    .description('Forget a sign-in, and revoke it where that is possible')
    .argument('[target]', 'As for login')
    .action(async (target: string | undefined, _flags, command: Command) =>
      (await import('./commands/login/login')).runLogout(await createInvocation(registry, command), target),
    );
  program
    .command('doctor')
    .description('Check the set-up, and say how to fix what is wrong')
    .action(async (_flags, command: Command) =>
      (await import('./commands/doctor')).runDoctor(await createInvocation(registry, command)),
    );
  program
    .command('completion')
    .summary('Print a script that completes commands in your shell')
    .description(
      'Print a script that completes commands. For example, in ~/.bashrc: eval "$(groundwork completion bash)"',
    )
    .addArgument(new Argument('<shell>', 'Your shell').choices(Object.keys(COMPLETION_SCRIPTS)))
    .action((shell: keyof typeof COMPLETION_SCRIPTS) => new Terminal().print(COMPLETION_SCRIPTS[shell]));
  program.command('complete-words [words...]', { hidden: true }).action((words: string[]) => {
    for (const word of completeWords(program, words)) new Terminal().print(word);
  });
}

async function createInvocation(
  registry: CliRegistry,
  command: Command,
  defaultLevel?: 'info',
): Promise<Invocation> {
  return (await import('./invocation')).createInvocation(registry, command.optsWithGlobals(), defaultLevel);
}

function parseClient(value: string): string {
  if (CLIENT_NAMES.some((name) => name === value)) return value;
  throw new InvalidArgumentError(
    `Choose one of ${CLIENT_NAMES.join(', ')}. For another client, copy the entry that "groundwork connect cursor --print" gives.`,
  );
}

function parseServerName(value: string): string {
  if (!/^[a-z\d][\w-]*$/i.test(value))
    throw new InvalidArgumentError('The name may contain only letters, digits, "-" and "_".');
  return value;
}
