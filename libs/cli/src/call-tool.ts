import type { Elicit } from '@groundwork/calls';
import { type CallOptions, canPromptUser, type ToolInput, toPrintable } from '@groundwork/commands';
import { STOP_SIGNALS } from '@groundwork/processes';
import type { CallToolResult } from '@modelcontextprotocol/client';
import type { Invocation } from './invocation';
import { withToolClient } from './tool-client';

const STATUS_DELAY_MS = 300;

/** Makes one call, with progress output, elicitation prompts and cancellation on a stop signal. */
export async function callTool(
  invocation: Invocation,
  name: string,
  input: ToolInput,
): Promise<CallToolResult> {
  const { terminal } = invocation;
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const statusTimer = setTimeout(() => terminal.setStatus(`Calling ${name}…`), STATUS_DELAY_MS);
  const elicit: Elicit = async (request) => {
    clearTimeout(statusTimer);
    terminal.setStatus('');
    return (await import('./prompt-user')).promptUser(toPrintable(name), request);
  };
  const options: CallOptions = {
    signal: controller.signal,
    onProgress({ progress, total, message = name }) {
      clearTimeout(statusTimer);
      terminal.setStatus(total ? `${message} (${progress} of ${total})` : message);
    },
    elicit: canPromptUser() ? elicit : undefined,
  };
  for (const signal of STOP_SIGNALS) process.once(signal, abort);
  try {
    return await withToolClient(invocation, (client) => client.callTool(name, input, options));
  } finally {
    clearTimeout(statusTimer);
    terminal.setStatus('');
    for (const signal of STOP_SIGNALS) process.off(signal, abort);
  }
}
