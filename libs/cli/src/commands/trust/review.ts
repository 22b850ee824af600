import { confirm, isCancel, log } from '@clack/prompts';
import { toPrintable } from '@groundwork/commands';
import { GroundworkError } from '@groundwork/contracts';
import { type DefinedServer, describeServer } from '@groundwork/upstreams/config';
import type { ConnectionTest } from '@groundwork/upstreams/mcp';
import type { Invocation } from '../../invocation';

const output = process.stderr;

export function isInteractive({ flags }: Invocation): boolean {
  return process.stdin.isTTY && output.isTTY && !flags.json;
}

/** Collapses whitespace and control characters, so that text from a checkout cannot inject lines into a prompt. */
export function toSingleLine(text: string): string {
  return toPrintable(text).replace(/[\s\p{C}]+/gu, ' ');
}

export function showServer(server: DefinedServer, suffix = ''): void {
  const { name, file } = server.listed;
  log.step(`${toSingleLine(`${name}, from ${file}`)}${suffix}\n${describeServer(server)}`, { output });
}

export function showConnectionTest(name: string, { detail, suggestion }: ConnectionTest): void {
  log.info([`${name}: ${detail}`, suggestion ?? []].flat().map(toSingleLine).join('\n'), { output });
}

export async function promptConfirmation(message: string, initialValue = false): Promise<boolean> {
  const confirmed = await confirm({ message: toSingleLine(message), initialValue, output });
  if (!isCancel(confirmed)) return confirmed;
  throw new GroundworkError({
    code: 'CANCELLED',
    message: 'The prompt was cancelled. Earlier confirmations remain in effect.',
    suggestion: 'Run the command again for the remaining servers.',
  });
}
