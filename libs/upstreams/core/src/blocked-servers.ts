import path from 'node:path';
import type { UpstreamCatalog } from './provider';
import type { ServerDefinition } from './server-definition';

/** Set for every child server, so that a Groundwork behind a wrapper command starts no servers recursively. */
export const BEHIND_GATEWAY = 'GROUNDWORK_BEHIND_GATEWAY';

const WORK_IQ_NAME_PATTERN = /(^|[^a-z])work[-_ ]?iq($|[^a-z])/i;
const WORK_IQ_TOOLS = ['ask_work_iq', 'accept_eula'];
const GROUNDWORK_COMMAND_PATTERN = /^groundwork(-mcp)?(\.js|@.*)?$/;

const WORK_IQ_BLOCK_REASON =
  'Work IQ answers as the signed-in user, so it is never exposed through the gateway.';
export const SELF_BLOCK_REASON = 'This is Groundwork itself.';

/** Returns the reason why the server must not be started, or undefined. */
export function getEntryBlockReason({ name, transport }: ServerDefinition): string | undefined {
  if (WORK_IQ_NAME_PATTERN.test(name)) return WORK_IQ_BLOCK_REASON;
  if (transport.type !== 'stdio')
    return WORK_IQ_NAME_PATTERN.test(new URL(transport.url).hostname) ? WORK_IQ_BLOCK_REASON : undefined;

  // Split on spaces too, for a command line that is handed to a shell.
  const words = [transport.command, ...transport.args].flatMap((word) => word.split(/[\s"']+/));
  if (
    words.some(
      (word) =>
        /@microsoft\/workiq|\/\/workiq\./i.test(word) || /^workiq(\.\w+|@.*)?$/i.test(path.basename(word)),
    )
  ) {
    return WORK_IQ_BLOCK_REASON;
  }
  return words.includes('serve') && words.some((word) => GROUNDWORK_COMMAND_PATTERN.test(path.basename(word)))
    ? SELF_BLOCK_REASON
    : undefined;
}

/** Returns the block reason of a server that only its catalog identifies. */
export function getCatalogBlockReason({ serverName = '', tools }: UpstreamCatalog): string | undefined {
  if (WORK_IQ_NAME_PATTERN.test(serverName) || WORK_IQ_TOOLS.some((name) => tools.has(name)))
    return WORK_IQ_BLOCK_REASON;
  return serverName === 'groundwork' ? SELF_BLOCK_REASON : undefined;
}
