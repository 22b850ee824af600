import type { Settings } from '@groundwork/config';
import type { Output, Tool } from '@groundwork/contracts';
import type { CallToolResult } from '@modelcontextprotocol/client';
import type { CommandContext, ToolInput } from './command-context';
import type { Renderer } from './renderer';

/** An alternative renderer that a flag selects. The flag is not a tool argument, so agents never see it. */
export interface View {
  readonly flag: string;
  readonly description: string;
  readonly renderer: Renderer;
}

/** Changes how the CLI runs one tool. */
export interface ToolOverride<T extends Tool = Tool, S extends Settings = Settings> {
  readonly tool: T;
  /** Replaces the single call that the CLI makes by default. */
  call?(context: CommandContext<S>, input: ToolInput): Promise<CallToolResult>;
  /** The exit code after a successful call; 0 if undefined. `isToolCommand` is false for `groundwork call`. */
  getExitCode?(data: Output<T>, input: ToolInput, isToolCommand: boolean): number | undefined;
  /** Runs instead of the tool when a required flag is missing. `description` is appended to the command's help. */
  readonly interactive?: {
    readonly description: string;
    run(context: CommandContext<S>, partialInput: ToolInput): Promise<void>;
  };
}

/** A command's declaration, as JSON, so that `--help` can print it without loading the service. */
export interface CommandUsage {
  /** The command words, such as `project preview`. */
  readonly name: string;
  readonly description: string;
  /** The help section of a top-level command. Defaults to `tools`. */
  readonly section?: 'tools' | 'setup';
  /** Descriptions by Commander syntax, such as `<name>`. */
  readonly arguments?: Readonly<Record<string, string>>;
  /** `flags` is in Commander syntax, such as `--port <number>`. Values are strings unless `type` is set. */
  readonly options?: readonly {
    readonly flags: string;
    readonly description: string;
    readonly type?: 'port';
  }[];
}

/** A command that is not generated from a tool's contract. */
interface ServiceCommand<S extends Settings = Settings> extends CommandUsage {
  /** `input` holds the arguments and the options, by camel-case name. */
  run(context: CommandContext<S>, input: object): Promise<void>;
}

/** A service's part of the CLI. Every tool has a command without it, which prints JSON. */
export interface ServiceCli<S extends Settings = Settings> {
  /** The description of each command group, such as `process` in `process get`. */
  readonly groups?: Readonly<Record<string, string>>;
  readonly renderers?: readonly Renderer[];
  readonly views?: readonly View[];
  readonly overrides?: readonly ToolOverride<Tool, S>[];
  readonly commands?: readonly ServiceCommand<S>[];
  /** The value of each environment variable that `connect` copies into a client's entry; undefined if it is unset. */
  getForwardedVariables?(settings: S): Readonly<Record<string, string | undefined>>;
}

export function defineCli<S extends Settings = Settings>(cli: ServiceCli<S>): ServiceCli<S> {
  return cli;
}

export function defineToolOverride<T extends Tool, S extends Settings = Settings>(
  override: ToolOverride<T, S>,
): ToolOverride<T, S> {
  return override;
}
