import { isDeepStrictEqual } from 'node:util';
import type { Settings } from '@groundwork/config';
import * as z from 'zod';
import { CLIENT_NAMES } from '../mcp-files/client-names';
import { getMovedServersFile } from './sources';
import { StateList } from './state-list';

const MovedServer = z.object({
  /** The project whose gateway serves it. */
  project: z.string(),
  name: z.string(),
  entry: z.record(z.string(), z.unknown()),
  client: z.enum(CLIENT_NAMES),
  file: z.string(),
  keys: z.array(z.string()).readonly(),
  checkout: z.string().optional(),
  folder: z.string().optional(),
  inputDefaults: z.record(z.string(), z.string()),
});
/** An entry that `connect` removed from a client's file, unmodified. */
export type MovedServer = z.infer<typeof MovedServer>;

export function listMovedServers(settings: Settings): MovedServer[] {
  return openStateList(settings).read();
}

export function saveMovedServer(settings: Settings, server: MovedServer): void {
  openStateList(settings).replace((record) => hasSameOrigin(record, server), server);
}

export function removeMovedServer(settings: Settings, server: MovedServer): void {
  openStateList(settings).replace((record) => hasSameOrigin(record, server));
}

function hasSameOrigin(a: MovedServer, b: MovedServer): boolean {
  return (
    a.project === b.project && a.file === b.file && a.name === b.name && isDeepStrictEqual(a.keys, b.keys)
  );
}

function openStateList(settings: Settings): StateList<MovedServer> {
  return new StateList(settings, getMovedServersFile(settings), MovedServer);
}
