import { statSync } from 'node:fs';
import type { GlobalFlags, ToolInput, ToolUsage } from '@groundwork/commands';
import { resolvePath } from '@groundwork/files';
import type { CliRegistry } from '../cli-registry';
import { createInvocation, type Invocation } from '../invocation';
import { loadServiceCli } from '../load-service-cli';
import { createCommandContext, runTool } from '../run-tool';

/** Splits `parsedInput` into the tool's arguments and the view flags, then runs the tool. */
export async function runToolCommand(
  registry: CliRegistry,
  flags: GlobalFlags,
  usage: ToolUsage,
  parsedInput: ToolInput,
): Promise<void> {
  const { views = [], overrides = [] } = await loadServiceCli(registry, usage.service);
  const toolViews = views.filter(({ renderer }) => renderer.tool.name === usage.name);
  const renderer = toolViews.find(({ flag }) => parsedInput[flag])?.renderer;
  const { projectFlag, projectInput } = resolveProject(flags, usage);
  const input: ToolInput = {
    ...Object.fromEntries(
      Object.entries(parsedInput).filter(([name]) => !toolViews.some(({ flag }) => flag === name)),
    ),
    ...projectInput,
  };
  const invocation = await createInvocation(registry, { ...flags, project: projectFlag });

  const interactive = overrides.find(({ tool }) => tool.name === usage.name)?.interactive;
  if (interactive && usage.input.required?.some((name) => input[name] === undefined))
    return interactive.run(createCommandContext(invocation), input);
  return runTool(invocation, usage.name, input, { isToolCommand: true, renderer });
}

export async function runServiceCommand(
  invocation: Invocation,
  service: string,
  name: string,
  input: object,
): Promise<void> {
  const { commands = [] } = await loadServiceCli(invocation.registry, service);
  const command = commands.find((candidate) => candidate.name === name);
  if (!command) throw new Error(`Service "${service}" defines no command "${name}".`);
  await command.run(createCommandContext(invocation), input);
}

/**
 * The service may run in another process, so a tool with a `project` argument receives `--project` too: a local
 * directory, or a project name.
 */
function resolveProject(
  { project, url }: GlobalFlags,
  usage: ToolUsage,
): { projectFlag?: string; projectInput?: ToolInput } {
  if (project === undefined || !usage.input.properties?.project) return { projectFlag: project };
  const directory = resolvePath(process.cwd(), project);
  return url === undefined && statSync(directory, { throwIfNoEntry: false })?.isDirectory()
    ? { projectFlag: directory, projectInput: { project: directory } }
    : { projectInput: { project } };
}
