import { unwrapEnvelope } from '@groundwork/calls';
import { Envelope, getHealth, GroundworkError, type Output, VERSION } from '@groundwork/contracts';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import type { StdioEntry } from './stdio-entry';

export interface EntryVerification {
  readonly tools: number;
  readonly health: Output<typeof getHealth>;
}

const MAX_STDERR_LENGTH = 2000;

/** Starts the entry as a desktop client does, in `/` with a minimal environment, and calls `get_health`. */
export async function verifyEntry(
  { command, args, env }: StdioEntry,
  clientEnv: Readonly<Record<string, string>>,
): Promise<EntryVerification> {
  const transport = new StdioClientTransport({
    command,
    args,
    env: { ...clientEnv, ...env },
    cwd: '/',
    stderr: 'pipe',
  });
  let stderr = '';
  transport.stderr?.on('data', (chunk) => (stderr = (stderr + String(chunk)).slice(-MAX_STDERR_LENGTH)));
  const client = new Client({ name: 'groundwork-connect', version: VERSION });
  try {
    await client.connect(transport);
    const { tools } = await client.listTools();
    const { structuredContent } = await client.callTool({ name: getHealth.name, arguments: {} });
    return {
      tools: tools.length,
      health: getHealth.output.parse(unwrapEnvelope(Envelope.parse(structuredContent))),
    };
  } catch (cause) {
    throw new GroundworkError(
      {
        code: 'SERVICE_UNAVAILABLE',
        message: `The entry did not answer, so it was not saved: ${String(cause)}\n${stderr}`.trim(),
        suggestion: 'Add --print to see the entry, and run "groundwork doctor".',
      },
      { cause },
    );
  } finally {
    await client.close();
  }
}
