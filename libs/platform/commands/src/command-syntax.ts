import type { Tool } from '@groundwork/contracts';
import { getCommandName, toFlagName } from './command-words';

export type ToolCommand = Pick<Tool, 'name' | 'command'>;

/** Rewrites text meant for an agent: the names of `tools` become commands, and the arguments of `tool` become flags. */
export function toCommandSuggestion(text: string, tools: readonly ToolCommand[], tool?: Tool): string {
  return text.replace(/(?<![\w"'`./-])[a-z]+(?:(?:_[a-z]+)+|(?:[A-Z][a-z]+)+)(?![\w/-]|\.\w)/g, (word) => {
    const namedTool = tools.find(({ name }) => name === word);
    if (namedTool) return `"groundwork ${getCommandName(namedTool)}"`;
    return tool && word in tool.input.shape ? toFlagName(word) : word;
  });
}
