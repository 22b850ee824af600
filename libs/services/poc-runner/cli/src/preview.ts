import { type Operation, unwrapEnvelope } from '@groundwork/calls';
import type { CommandContext } from '@groundwork/commands';
import { getServiceSettings } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import { pocRunner, testProject } from '@groundwork/poc-runner/contract';
import { createStopSignal } from '@groundwork/processes';

/** Uses the call pipeline but not the bus, because `port` must be opened on the caller's machine. */
export async function runPreview(context: CommandContext, name: string, port: number): Promise<void> {
  const { flags, settings, log, terminal } = context;
  if (flags.url !== undefined) {
    throw new GroundworkError({
      code: 'VALIDATION_ERROR',
      message: 'A preview runs on this machine, so it cannot go through a gateway.',
      suggestion: 'Leave out --url.',
    });
  }
  const preview = {
    name,
    port,
    signal: createStopSignal(),
    onReady: (url: string) => terminal.print(`${name} is at ${url}\nPress Ctrl-C to stop it.`),
    onOutput: (text: string) => terminal.printNote(text.trimEnd()),
  };
  const operation: Operation = {
    name: 'preview_project',
    effect: 'write',
    permission: { tool: testProject.name },
    validate: () => undefined,
    async dispatch(_input, { origin }) {
      const { previewProject } = await import('@groundwork/poc-runner/server');
      await previewProject(preview, origin.caller, getServiceSettings(settings, pocRunner), log).catch(
        (error: unknown) => {
          if (!preview.signal.aborted) throw error;
        },
      );
    },
  };
  unwrapEnvelope(await context.runOperation(operation));
}
