import path from 'node:path';
import type { Settings } from '@groundwork/config';
import type { ClientName } from '../mcp-files/client-names';
import { listProjectServerFiles } from '../mcp-files/locations';

/** A file that may list servers. */
export interface Source {
  readonly path: string;
  /** The client whose format it uses. Unset for a file that the user named, where it is detected from the content. */
  readonly client?: ClientName;
  /** Set when the file is part of this checkout, so that its entries start nothing until they are trusted. */
  readonly checkout?: string;
}

export function listSources({ mcpConfig, project }: Settings): Source[] {
  if (mcpConfig !== undefined) return [{ path: mcpConfig }];
  return project === undefined
    ? []
    : listProjectServerFiles(project).map((file) => ({ ...file, checkout: project }));
}

export function getTrustFile({ home }: Settings): string {
  return path.join(home, 'trusted-servers.json');
}

export function getMovedServersFile({ home }: Settings): string {
  return path.join(home, 'moved-servers.json');
}
