import { unwrapEnvelope } from '@groundwork/calls';
import { type Arguments, Envelope, type Output, type Tool } from '@groundwork/contracts';
import type { CommandContext } from './command-context';

/** Calls a built-in tool, locally or at `--url`, and returns its data. Throws a GroundworkError if the call fails. */
export async function callToolOrThrow<T extends Tool>(
  context: CommandContext,
  tool: T,
  input: Arguments<T>,
): Promise<Output<T>> {
  const { structuredContent } = await context.callTool(tool.name, input);
  return tool.output.parse(unwrapEnvelope(Envelope.parse(structuredContent))) as Output<T>;
}
