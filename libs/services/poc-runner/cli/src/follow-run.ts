import { setTimeout as sleep } from 'node:timers/promises';
import type { Progress } from '@groundwork/calls';
import {
  type CommandContext,
  defineToolOverride,
  EXIT_CODES,
  type ToolClient,
  type ToolInput,
} from '@groundwork/commands';
import { Envelope } from '@groundwork/contracts';
import { cancelRun, getProjectStatus, runPoc, RunResult } from '@groundwork/poc-runner/contract';
import { STOP_SIGNALS } from '@groundwork/processes';
import type { CallToolResult } from '@modelcontextprotocol/client';

/** A replica can crash during a call while another replica resumes the run. */
const MAX_FAILED_CALLS = 5;
const RETRY_DELAY_MS = 2000;

/** Without `waitSeconds`, waits for the run to end and reports its outcome in the exit code, for use in scripts. */
export const runPocOverride = defineToolOverride({
  tool: runPoc,
  async call(context, input) {
    if (input.waitSeconds === undefined) return followRun(context, input);
    return refreshRunStatus(context, await context.callTool(runPoc.name, input));
  },
  getExitCode({ status, reason }, { waitSeconds }) {
    if (waitSeconds !== undefined || status === 'success') return EXIT_CODES.success;
    return reason === 'cancelled' ? EXIT_CODES.interrupted : EXIT_CODES.failed;
  },
});

/** Calls run_poc until the run ends. SIGINT cancels the run; any other stop signal leaves it resumable. */
function followRun(context: CommandContext, input: ToolInput): Promise<CallToolResult> {
  const { terminal } = context;
  const controller = new AbortController();
  const abort = (signal: NodeJS.Signals): void => controller.abort(signal);
  let lastProgress = 0;
  const onProgress = ({ progress, message = '' }: Progress): void => {
    if (progress > lastProgress) terminal.printNote(message);
    lastProgress = Math.max(lastProgress, progress);
  };

  async function pollRun(client: ToolClient): Promise<CallToolResult> {
    const { name } = input;
    const { signal } = controller;
    const uncancellable = { signal: new AbortController().signal };
    // If the first call were aborted, the run could start after cancel_run had found nothing to cancel.
    let result = await client.callTool(runPoc.name, { ...input, waitSeconds: 0 }, uncancellable);
    if (parseRunResult(result)?.status !== 'running') return result;
    try {
      for (let failedCalls = 0; !signal.aborted;) {
        result = await client.callTool(runPoc.name, { name }, { signal, onProgress });
        if (parseRunResult(result)?.status === 'running') failedCalls = 0;
        else if (isRetryable(result) && ++failedCalls < MAX_FAILED_CALLS)
          await sleep(RETRY_DELAY_MS, undefined, { signal });
        else break;
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    }
    if (signal.reason !== 'SIGINT') return result;
    terminal.printNote('Cancelling the run');
    return client.callTool(cancelRun.name, { name }, uncancellable);
  }

  for (const signal of STOP_SIGNALS) process.once(signal, abort);
  return context.withToolClient(pollRun).finally(() => {
    for (const signal of STOP_SIGNALS) process.off(signal, abort);
  });
}

/** Closing the tool client pauses a run that this process was hosting, so a `running` result may be stale. */
async function refreshRunStatus(context: CommandContext, result: CallToolResult): Promise<CallToolResult> {
  const run = parseRunResult(result);
  if (run?.status !== 'running') return result;
  const { structuredContent } = await context.withToolClient((client) =>
    client.callTool(getProjectStatus.name, { name: run.name }, { signal: new AbortController().signal }),
  );
  const envelope = Envelope.parse(structuredContent);
  if (!envelope.success || getProjectStatus.output.parse(envelope.data).run?.status !== 'paused')
    return result;
  const data = { ...run, status: 'paused', next: 'Run the command with only the name to resume it.' };
  return { ...result, structuredContent: { ...Envelope.parse(result.structuredContent), data } };
}

function parseRunResult({ structuredContent }: CallToolResult): RunResult | undefined {
  const envelope = Envelope.parse(structuredContent);
  return envelope.success ? RunResult.parse(envelope.data) : undefined;
}

function isRetryable({ structuredContent }: CallToolResult): boolean {
  const envelope = Envelope.parse(structuredContent);
  return !envelope.success && ['SERVICE_UNAVAILABLE', 'TIMEOUT'].includes(envelope.error.code);
}
