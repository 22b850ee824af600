import type { Settings } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import { isWithin } from '@groundwork/files';
import {
  type DefinedServer,
  defineServer,
  findServers,
  getExclusionReason,
  isSameServer,
  isSameValue,
  type ListedServer,
  listMovedServers,
  listSourceServers,
  type MovedServer,
  readServers,
  removeMovedServer,
  saveMovedServer,
  saveServer,
  TrustStore,
} from '@groundwork/upstreams/config';
import { type ConnectionTest, testConnection } from '@groundwork/upstreams/mcp';
import * as z from 'zod';
import type { Invocation } from '../../invocation';
import { isInteractive, promptConfirmation, showConnectionTest, showServer } from '../trust/review';
import { findClientRule } from './client-rules';
import type { EntryLocation, MoveOutcome } from './move-types';
import { passVariables } from './passed-variables';

export interface MoveReport {
  readonly moved: MoveOutcome[];
  readonly left: MoveOutcome[];
  /** The servers that could be moved, if there was no terminal for a prompt. */
  readonly movable: string[];
}

const SIGN_IN_FIELDS = ['oauth', 'auth', 'scopes', 'oauth_resource', 'oauthClientId', 'oauthScopes'];
const StorableEntry = z.record(z.string(), z.json());

/** Moves the other servers in the client's file behind the gateway. If `shouldMove` is undefined, prompts for each. */
export async function moveServers(
  invocation: Invocation,
  location: EntryLocation,
  shouldMove: boolean | undefined,
): Promise<MoveReport> {
  const report: MoveReport = { moved: [], left: [], movable: [] };
  const siblings = shouldMove === false ? [] : listSiblingServers(location, invocation.settings);
  const names = siblings.filter((candidate) => !getExclusionReason(candidate)).map(({ name }) => name);
  if (!shouldMove) {
    if (names.length === 0 || !isInteractive(invocation)) return { ...report, movable: names };
    if (
      !(await promptConfirmation(
        `Try your servers (${names.join(', ')}) behind the gateway, and choose which to move?`,
        true,
      ))
    )
      return report;
  }

  for (const listed of siblings) {
    try {
      const { isUsable: works, ...connectionTest } = await moveServer(
        invocation,
        location,
        listed,
        !shouldMove,
      );
      report[works ? 'moved' : 'left'].push({ name: listed.name, ...connectionTest });
    } catch (error) {
      if (!(error instanceof GroundworkError) || error.code === 'CANCELLED') throw error;
      report.left.push({ name: listed.name, detail: error.message, suggestion: error.suggestion });
    }
  }
  return report;
}

function listSiblingServers(
  { client, file, name, project }: EntryLocation,
  settings: Settings,
): ListedServer[] {
  // Under WSL, Claude Desktop and its servers run on the Windows host.
  if (client === 'claude-desktop' && process.env.WSL_DISTRO_NAME) return [];
  const checkout = isWithin(project, file.path) ? project : undefined;
  return listSourceServers({ path: file.path, client, checkout }, settings, file.keys).filter(
    (candidate) => candidate.name !== name,
  );
}

async function moveServer(
  invocation: Invocation,
  location: EntryLocation,
  listed: ListedServer,
  shouldConfirm: boolean,
): Promise<ConnectionTest> {
  const { settings, log, terminal } = invocation;
  const skipMove = (detail: string, suggestion?: string): ConnectionTest => ({
    isUsable: false,
    detail,
    suggestion,
  });
  const reason = getExclusionReason(listed);
  if (reason) return skipMove(reason);
  const server = defineServer(listed, settings, process.env);
  if (server.startupError) throw server.startupError;
  const entry = StorableEntry.safeParse(listed.entry).data;
  if (!entry)
    return skipMove(
      'The entry contains a non-JSON value, such as a date, that --move-back could not restore.',
    );
  // Some OAuth servers list their tools without authentication, and would pass the connection test.
  if (SIGN_IN_FIELDS.some((field) => field in entry))
    return skipMove("It relies on the client's OAuth sign-in.");
  const clientRule = findClientRule(listed, location.project);
  if (clientRule)
    return skipMove(
      `The client applies ${clientRule} to it, and could not do so behind the gateway.`,
      `To move it, remove that rule, and hide tools with upstreams.${listed.name}.deny in config.yaml.`,
    );
  if (await isNameTaken(server, settings))
    return skipMove(
      'Another server of that name is behind the gateway.',
      'Rename this one, and connect again.',
    );

  const trust = new TrustStore(settings);
  if (!trust.isTrusted(server)) {
    if (!isInteractive(invocation))
      return skipMove(
        'It comes from the checkout, and is not trusted yet.',
        'Connect on a terminal, to review it.',
      );
    showServer(server);
    if (!(await promptConfirmation(`Trust the server "${listed.name}", and try it now?`)))
      return skipMove('You did not trust it.');
  }

  terminal.setStatus(`Trying ${listed.name}…`);
  const connectionTest = await testConnection(server.definition, settings, log);
  terminal.setStatus('');
  if (!connectionTest.isUsable) return connectionTest;
  if (shouldConfirm) {
    showConnectionTest(listed.name, connectionTest);
    if (!(await promptConfirmation(`Move "${listed.name}" behind the gateway?`, true)))
      return skipMove('You chose to keep it.');
  }
  const { name, client, file, checkout, folder: directory } = listed;
  const {
    project,
    file: { keys },
  } = location;
  commitMove(settings, location, server, {
    project,
    name,
    entry,
    client,
    file,
    keys,
    checkout,
    folder: directory,
    inputDefaults: server.defaults,
  });
  return connectionTest;
}

async function isNameTaken({ listed, definition }: DefinedServer, settings: Settings): Promise<boolean> {
  const { servers } = await findServers({ ...settings, context7: undefined });
  const activeServer = servers.find(({ name }) => name === listed.name);
  if (activeServer && !isSameServer(activeServer, definition, settings)) return true;
  const isSuperseded = ({ file }: MovedServer): boolean =>
    listed.checkout !== undefined && file === listed.file;
  return listMovedServers(settings).some(
    (candidate) =>
      candidate.project === settings.project &&
      candidate.name === listed.name &&
      !isSuperseded(candidate) &&
      !isSameValue(candidate.entry, listed.entry) &&
      (!activeServer || candidate.file === listed.file),
  );
}

/** Deletes the entry from the client's file last, so after a crash at any step at least one copy exists. */
function commitMove(
  settings: Settings,
  location: EntryLocation,
  server: DefinedServer,
  record: MovedServer,
): void {
  if (!isSameValue(readServers(location.file).get(record.name), record.entry)) {
    throw new GroundworkError({
      code: 'NOT_CONFIGURED',
      message: `The entry "${record.name}" changed during the connection test.`,
      suggestion: 'Run "groundwork connect" again.',
    });
  }
  const trust = new TrustStore(settings);
  const wasTrusted = trust.isTrusted(server);
  passVariables(location, server);
  saveMovedServer(settings, record);
  try {
    trust.trust(server);
    saveServer(location.file, record.name, undefined);
  } catch (error) {
    removeMovedServer(settings, record);
    if (!wasTrusted) trust.revoke([record.name], record.file);
    throw error;
  }
}
