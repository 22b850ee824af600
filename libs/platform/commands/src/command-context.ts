import type { CallRequest, Operation } from '@groundwork/calls';
import type { SettingFlags, Settings } from '@groundwork/config';
import type { Envelope } from '@groundwork/contracts';
import type { Logger } from '@groundwork/telemetry';
import type { CallToolResult, Tool } from '@modelcontextprotocol/client';
import type { Terminal } from './terminal';

export type ToolInput = Record<string, unknown>;

export interface GlobalFlags extends SettingFlags {
  readonly json?: boolean;
  readonly url?: string;
}

export interface CallOptions extends Omit<CallRequest, 'origin'> {
  readonly signal: AbortSignal;
}

/** Lists and calls tools, in this process or on the gateway at `--url`. */
export interface ToolClient extends AsyncDisposable {
  listTools(): Promise<Tool[]>;
  callTool(name: string, input: ToolInput, options: CallOptions): Promise<CallToolResult>;
}

/** The interface that the CLI shell provides to a service's commands. */
export interface CommandContext<S extends Settings = Settings> {
  readonly flags: GlobalFlags;
  readonly settings: S;
  readonly log: Logger;
  readonly terminal: Terminal;
  /** Makes one call, with progress output, elicitation prompts and cancellation on Ctrl-C. */
  callTool(name: string, input: ToolInput): Promise<CallToolResult>;
  /** Calls a tool, prints its result and sets the exit code, as `groundwork call` does. */
  runTool(name: string, input: ToolInput): Promise<void>;
  /** Opens one client for several calls, and closes it when `callback` settles. */
  withToolClient<T>(callback: (client: ToolClient) => Promise<T>): Promise<T>;
  /** Runs `operation` in this process through the call pipeline, which authorizes and audits it. */
  runOperation(operation: Operation): Promise<Envelope>;
  /** Formats the `groundwork connect` command line, with the names of the supported clients. */
  formatConnectHint(): string;
}
