import { getCommandName, toCommandSuggestion, toFlagName, type ToolCommand } from '@groundwork/commands';
import type { ErrorPayload, Tool } from '@groundwork/contracts';
import * as z from 'zod';

const ValidationIssues = z.array(z.object({ field: z.string(), message: z.string() }));

/** Rewrites an error from `tool` in terms of commands, positional arguments and flags. */
export function toCommandError(error: ErrorPayload, tools: readonly ToolCommand[], tool: Tool): ErrorPayload {
  const issues =
    error.code === 'VALIDATION_ERROR' ? ValidationIssues.safeParse(error.details).data : undefined;
  if (!issues) return { ...error, suggestion: toCommandSuggestion(error.suggestion, tools, tool) };
  const lines = issues.map(({ field, message }) => {
    const [name = '', ...nestedKeys] = field.split('.').filter((segment) => !/^\d+$/.test(segment));
    const label = new RegExp(`[<[]${name}[>\\]]`).test(tool.command) ? `<${name}>` : toFlagName(name);
    return name ? `${[label, ...nestedKeys].join(' ')}: ${message}` : message;
  });
  return {
    ...error,
    message: lines.join('\n'),
    suggestion: `See: groundwork ${getCommandName(tool)} --help`,
  };
}
