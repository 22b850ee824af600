import type { Settings } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import {
  type DefinedServer,
  defineServer,
  getExclusionReason,
  type ListedServer,
  listServers,
  type TrustStore,
} from '@groundwork/upstreams/config';

export interface TrustStatus {
  readonly name: string;
  readonly file: string;
  readonly status: 'trusted' | 'not trusted' | 'changed' | 'left out' | 'unusable' | 'gone';
  readonly detail?: string;
  /** Set if the server is trusted or can be trusted. */
  readonly server?: DefinedServer;
}

/** Returns a status for each entry in the project's files, each invalid file, and each trust record without an entry. */
export function listTrustStatuses(settings: Settings, store: TrustStore): TrustStatus[] {
  const { listed, problems } = listServers({ ...settings, mcpConfig: undefined });
  const projectServers = listed.filter(({ checkout }) => checkout !== undefined);
  const staleRecords = store.all.filter(
    (record) => !projectServers.some((server) => store.findRecord(server) === record),
  );
  return [
    ...projectServers.map((server) => getTrustStatus(server, settings, store)),
    ...problems.map(({ name: file, detail }): TrustStatus => ({
      name: '',
      file,
      status: 'unusable',
      detail,
    })),
    ...staleRecords.map(({ name, file }): TrustStatus => ({ name, file, status: 'gone' })),
  ];
}

function getTrustStatus(listed: ListedServer, settings: Settings, store: TrustStore): TrustStatus {
  const { name, file } = listed;
  const reason = getExclusionReason(listed);
  if (reason) return { name, file, status: 'left out', detail: reason };
  try {
    const server = defineServer(listed, settings, process.env);
    const untrustedStatus = store.findRecord(listed) ? 'changed' : 'not trusted';
    return {
      name,
      file,
      server,
      status: store.isTrusted(server) ? 'trusted' : untrustedStatus,
      detail: server.startupError?.message,
    };
  } catch (error) {
    if (error instanceof GroundworkError) return { name, file, status: 'unusable', detail: error.message };
    throw error;
  }
}
