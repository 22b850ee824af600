import type { Tool } from '@groundwork/contracts';
import * as z from 'zod';
import { toCommandSuggestion } from './command-syntax';
import type { CommandUsage, ServiceCli, View } from './define-cli';

/** The declaration of a tool's command, as JSON. */
export interface ToolUsage extends Pick<Tool, 'service' | 'name' | 'command' | 'localFiles' | 'description'> {
  readonly input: z.core.JSONSchema.JSONSchema;
  readonly views: readonly Omit<View, 'renderer'>[];
  /** Whether required flags may be omitted, in which case the command prompts for them. */
  readonly isInteractive: boolean;
}

/** Everything that `--help`, completion and argument parsing need from the services, as JSON. */
export interface CliUsage {
  readonly services: readonly string[];
  readonly groups: Readonly<Record<string, string>>;
  readonly tools: readonly ToolUsage[];
  readonly commands: readonly (CommandUsage & { readonly service: string })[];
}

/** `clis` is keyed by service name. */
export function createCliUsage(tools: readonly Tool[], clis: Readonly<Record<string, ServiceCli>>): CliUsage {
  return {
    services: Object.keys(clis),
    groups: Object.fromEntries(Object.values(clis).flatMap(({ groups = {} }) => Object.entries(groups))),
    tools: tools.map((tool) => toToolUsage(tool, tools, clis[tool.service])),
    commands: Object.entries(clis).flatMap(([service, { commands = [] }]) =>
      commands.map((command) => ({ ...command, service, run: undefined })),
    ),
  };
}

function toToolUsage(
  tool: Tool,
  tools: readonly Tool[],
  { views = [], overrides = [] }: ServiceCli = {},
): ToolUsage {
  const { service, name, command, localFiles } = tool;
  const interactive = overrides.find((override) => override.tool.name === name)?.interactive;
  const description = toCommandSuggestion(tool.description, tools, tool);
  return {
    service,
    name,
    command,
    localFiles,
    description: interactive ? `${description} ${interactive.description}` : description,
    input: z.toJSONSchema(tool.input, { io: 'input' }),
    views: views.filter(({ renderer }) => renderer.tool.name === name).map(({ renderer, ...view }) => view),
    isInteractive: interactive !== undefined,
  };
}
