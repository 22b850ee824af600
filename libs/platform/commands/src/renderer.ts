import type { Arguments, Output, Tool } from '@groundwork/contracts';
import type { ToolCommand } from './command-syntax';
import type { Terminal } from './terminal';

/** Prints one tool's result. The strings in `data` contain no control characters. */
export interface Renderer<T extends Tool = Tool> {
  readonly tool: T;
  /** `tools` lists every tool that has a command, for `toCommandSuggestion`. */
  render(data: Output<T>, terminal: Terminal, input: Arguments<T>, tools: readonly ToolCommand[]): void;
}

export function defineRenderer<T extends Tool>(tool: T, render: Renderer<T>['render']): Renderer<T> {
  return { tool, render };
}
