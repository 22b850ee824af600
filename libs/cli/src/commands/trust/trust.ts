import path from 'node:path';
import { formatCommandLine, formatTable, toSuccessEnvelope } from '@groundwork/commands';
import { requireProject } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import { listProjectServerFiles, TrustStore } from '@groundwork/upstreams/config';
import type { Invocation } from '../../invocation';
import { isInteractive, promptConfirmation, showServer, toSingleLine } from './review';
import { listTrustStatuses, type TrustStatus } from './trust-status';

export interface TrustFlags {
  readonly list?: boolean;
  readonly revoke?: boolean;
}

/** If `names` is empty, applies to every server of the project. */
export async function runTrust(
  invocation: Invocation,
  names: readonly string[],
  flags: TrustFlags,
): Promise<void> {
  const { settings, terminal } = invocation;
  if (invocation.flags.url !== undefined) throw createUrlUnsupportedError();
  const project = requireProject(settings);
  const store = new TrustStore(settings);
  const listStatuses = (): TrustStatus[] =>
    listTrustStatuses(settings, store).filter(({ name }) => names.length === 0 || names.includes(name));

  const initialStatuses = listStatuses();
  const unknownName = names.find((name) => !initialStatuses.some((entry) => entry.name === name));
  if (unknownName !== undefined) throw createUnknownServerError(unknownName, invocation);
  if (flags.revoke) store.revoke(initialStatuses.map(({ name }) => name));
  else if (!flags.list) await reviewServers(initialStatuses, store, invocation);

  const servers = listStatuses().map(({ name, file, status, detail }) => ({ name, file, status, detail }));
  if (invocation.flags.json) return terminal.printJson(toSuccessEnvelope({ project, servers }));
  printTrustStatuses(servers, project, invocation);
  if (settings.mcpConfig !== undefined)
    terminal.printNote(
      `While ${settings.mcpConfig} is named as the MCP file, the project's own files are not used.`,
    );
}

async function reviewServers(
  statuses: readonly TrustStatus[],
  store: TrustStore,
  invocation: Invocation,
): Promise<void> {
  // A server may be listed for several clients; one trusted entry per name is sufficient.
  const trustedNames = new Set(statuses.filter(({ status }) => status === 'trusted').map(({ name }) => name));
  for (const { name, status, server } of statuses) {
    if (!server || trustedNames.has(name)) continue;
    if (!isInteractive(invocation)) throw createTerminalRequiredError(invocation);
    showServer(server, status === 'changed' ? ' (changed since you trusted it)' : '');
    const consequence =
      server.definition.transport.type === 'stdio' ? 'run as you' : 'be sent what is listed above';
    if (!(await promptConfirmation(`Trust the server "${name}"? It will ${consequence}.`))) continue;
    // Records the definition that was displayed, even if the file has changed since.
    store.trust(server);
    trustedNames.add(name);
  }
}

function printTrustStatuses(
  servers: readonly TrustStatus[],
  project: string,
  { terminal, settings }: Invocation,
): void {
  if (servers.length === 0) {
    const files = listProjectServerFiles(project).map((file) => path.relative(project, file.path));
    return terminal.print(`This project lists no MCP servers in ${files.join(', ')}.`);
  }
  const rows = servers.map(({ name, status, file }) =>
    [name, status, path.relative(project, file)].map(toSingleLine),
  );
  terminal.print(formatTable(['SERVER', 'STATUS', 'FILE'], rows, terminal));
  for (const { name, detail } of servers)
    if (detail) terminal.printNote(toSingleLine(name ? `${name}: ${detail}` : detail));
  if (servers.some(({ status }) => status === 'trusted'))
    terminal.printNote(
      `A running gateway follows by itself. To see the tools: ${formatCommandLine(settings, 'tools')}`,
    );
}

function createTerminalRequiredError({ settings }: Invocation): GroundworkError {
  return new GroundworkError({
    code: 'CONSENT_REQUIRED',
    message: 'Only a user on a terminal can trust a server.',
    suggestion: `Run this on a terminal: ${formatCommandLine(settings, 'trust')}\nIn a script, name a file of your own with --mcp-config.`,
  });
}

function createUnknownServerError(name: string, { settings }: Invocation): GroundworkError {
  return new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: `This project lists no server "${name}".`,
    suggestion: `To see its servers: ${formatCommandLine(settings, 'trust', '--list')}`,
  });
}

function createUrlUnsupportedError(): GroundworkError {
  return new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: 'Trust is kept on the machine that runs the gateway, so trust takes no --url.',
    suggestion: 'Run it there, without --url.',
  });
}
