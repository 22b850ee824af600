import {
  type CommandContext,
  EXIT_CODES,
  formatConnectHint,
  getExitCode,
  type Renderer,
  type ToolInput,
  toPrintable,
} from '@groundwork/commands';
import { Envelope, listBuiltInTools } from '@groundwork/contracts';
import { tryParseExactJson, validateRounded } from '@groundwork/json';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { callTool } from './call-tool';
import { toCommandError } from './command-error';
import type { Invocation } from './invocation';
import { loadServiceCli } from './load-service-cli';
import { describeResult } from './render/upstream-result';
import { runOperation, withToolClient } from './tool-client';
import { CLIENT_NAMES } from './usage.static';

interface RunOptions {
  /** False for `groundwork call`, whose errors name tools and arguments instead of commands and flags. */
  readonly isToolCommand?: boolean;
  /** Replaces the tool's default renderer. */
  readonly renderer?: Renderer;
}

/** Calls a tool, prints its result and sets the exit code. The result of a tool without a renderer is printed as JSON. */
export async function runTool(
  invocation: Invocation,
  name: string,
  input: ToolInput,
  { isToolCommand = false, renderer: viewRenderer }: RunOptions = {},
): Promise<void> {
  const { flags, registry, settings, terminal } = invocation;
  const tool = listBuiltInTools(settings.services).find((candidate) => candidate.name === name);
  const cli = tool && (await loadServiceCli(registry, tool.service));
  const override = cli?.overrides?.find((candidate) => candidate.tool.name === name);
  const result = await (override?.call?.(createCommandContext(invocation), input) ??
    callTool(invocation, name, input));
  const envelope = tool ? Envelope.parse(result.structuredContent) : extractEnvelope(result);
  if (!envelope) return printUpstreamResult(invocation, result);

  const exitCode = envelope.success
    ? override?.getExitCode?.(override.tool.output.parse(envelope.data), input, isToolCommand)
    : undefined;
  process.exitCode = exitCode ?? getExitCode(envelope);
  if (flags.json) return terminal.printJson(envelope);
  const { tools } = registry.usage;
  if (!envelope.success)
    return terminal.printError(
      tool && isToolCommand ? toCommandError(envelope.error, tools, tool) : envelope.error,
    );
  const renderer = viewRenderer ?? cli?.renderers?.find((candidate) => candidate.tool.name === name);
  if (renderer)
    renderer.render(toPrintable(renderer.tool.output.parse(envelope.data)), terminal, input, tools);
  else terminal.printJson(envelope.data);
}

export function createCommandContext(invocation: Invocation): CommandContext {
  const { flags, settings, log, terminal } = invocation;
  return {
    flags,
    settings,
    log,
    terminal,
    callTool: (name, input) => callTool(invocation, name, input),
    runTool: (name, input) => runTool(invocation, name, input),
    withToolClient: (callback) => withToolClient(invocation, callback),
    runOperation: (operation) => runOperation(invocation, operation),
    formatConnectHint: () => formatConnectHint(settings, CLIENT_NAMES),
  };
}

function printUpstreamResult({ flags, terminal }: Invocation, result: CallToolResult): void {
  process.exitCode = result.isError ? EXIT_CODES.failed : EXIT_CODES.success;
  if (flags.json) return terminal.printJson(result);
  const text = toPrintable(describeResult(result));
  if (result.isError) terminal.printNote(text);
  else terminal.print(text);
}

/** A plugin returns an envelope. The gateway returns one as text when an upstream's tool is denied or unreachable. */
function extractEnvelope({
  isError,
  structuredContent,
  content: [first],
}: CallToolResult): Envelope | undefined {
  if (!isError || first?.type !== 'text') return parseEnvelope(structuredContent);
  const envelope = parseEnvelope(tryParseExactJson(first.text));
  return envelope?.success ? undefined : envelope;
}

function parseEnvelope(value: unknown): Envelope | undefined {
  return validateRounded(value, (rounded) => Envelope.safeParse(rounded).data);
}
