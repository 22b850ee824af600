import { isDeepStrictEqual } from 'node:util';
import type { Settings } from '@groundwork/config';
import {
  isSameValue,
  listMovedServers,
  type MovedServer,
  readServers,
  removeMovedServer,
  saveServer,
  type ServerFile,
  TrustStore,
} from '@groundwork/upstreams/config';
import type { MoveOutcome } from './move-types';

export interface MoveBackResult {
  readonly movedBack: string[];
  readonly left: MoveOutcome[];
}

/**
 * Writes each entry to the client's file before deleting its record, so a crash loses no entry. `projectFilter`
 * limits this to one project.
 */
export function moveServersBack(
  settings: Settings,
  file: ServerFile,
  projectFilter?: string,
): MoveBackResult {
  const result: MoveBackResult = { movedBack: [], left: [] };
  for (const record of listServersMovedFromFile(settings, file)) {
    const { name, entry, project } = record;
    if (projectFilter !== undefined && project !== projectFilter) continue;
    const currentEntry = readServers(file).get(name);
    if (currentEntry !== undefined && !isSameValue(currentEntry, entry)) {
      result.left.push({
        name,
        detail: `The file now has another entry named "${name}".`,
        suggestion: 'Rename or remove that entry, and run the command again.',
      });
      continue;
    }
    saveServer(file, name, entry);
    // Otherwise the gateway would keep serving it from the project's file, in addition to the client.
    if (record.checkout !== undefined)
      new TrustStore({ ...settings, project: record.checkout }).revoke([name], record.file);
    removeMovedServer(settings, record);
    result.movedBack.push(name);
  }
  return result;
}

/** The client loses access to these servers when its entry is changed to another project. */
export function getOtherProjectWarnings(settings: Settings, file: ServerFile): string[] {
  return listServersMovedFromFile(settings, file)
    .filter(({ project }) => project !== settings.project)
    .map(
      ({ name, project }) =>
        `${name} was moved from this file behind the gateway of ${project}. --move-back returns it.`,
    );
}

export function listServersMovedFromFile(settings: Settings, { path, keys }: ServerFile): MovedServer[] {
  return listMovedServers(settings).filter(
    (server) => server.file === path && isDeepStrictEqual(server.keys, keys),
  );
}
