import { existsSync } from 'node:fs';
import type { Settings } from '@groundwork/config';
import type { FoundServers } from '@groundwork/upstreams/core';
import { getContext7Server } from './context7';
import { getMovedServersFile, getTrustFile, listSources } from './server-files/sources';

const NO_SERVERS: FoundServers = { servers: [], problems: [], files: [], unreadable: false };

/** Finds the servers that may be started. Reports errors in `problems`, and never throws. */
export async function findServers(settings: Settings): Promise<FoundServers> {
  const serverFiles = [...listSources(settings).map(({ path }) => path), getMovedServersFile(settings)];
  // Most projects have no such file, and so need not wait for the parsers to load.
  const found =
    settings.mcpConfig !== undefined || serverFiles.some((file) => existsSync(file))
      ? (await import('./server-files/usable-servers')).findUsableServers(settings, process.env)
      : NO_SERVERS;

  const context7 = getContext7Server(settings);
  const shouldAddContext7 = context7 && !found.servers.some(({ name }) => name === context7.name);
  return {
    ...found,
    servers: shouldAddContext7 ? [...found.servers, context7] : found.servers,
    files: [...serverFiles, getTrustFile(settings), ...found.files],
  };
}
