import type { Settings } from '@groundwork/config';
import type { Logger } from '@groundwork/telemetry';
import type { UpstreamProvider } from './provider';
import type { ServerDefinition } from './server-definition';
import { Supervisor } from './supervisor';

/**
 * Selects how a connection authenticates. `definition` uses only the server's definition. `shared-login` may also use
 * the token that `groundwork login <server>` stored.
 */
type Credential = 'definition' | 'shared-login';

export interface ConnectionLease {
  readonly supervisor: Supervisor;
  /** Idempotent. The connection closes when its last lease is released. */
  release(): Promise<void>;
}

/** All upstream connections of a process: at most one for each pair of server definition and credential. */
export class ConnectionPool {
  private readonly entries = new Map<string, { readonly supervisor: Supervisor; leaseCount: number }>();

  constructor(
    private readonly providers: readonly UpstreamProvider[],
    private readonly settings: Settings,
    private readonly log: Logger,
  ) {}

  /** Does not connect: the first call does. */
  acquireLease(server: ServerDefinition, credential: Credential): ConnectionLease {
    const key = JSON.stringify([server, credential]);
    const entry = this.entries.get(key) ?? {
      supervisor: this.createSupervisor(server, credential),
      leaseCount: 0,
    };
    this.entries.set(key, entry);
    entry.leaseCount++;
    const release = async (): Promise<void> => {
      if (--entry.leaseCount > 0) return;
      this.entries.delete(key);
      await entry.supervisor.close();
    };
    let released: Promise<void> | undefined;
    return { supervisor: entry.supervisor, release: () => (released ??= release()) };
  }

  /** Closes every connection, including those with unreleased leases. */
  async close(): Promise<void> {
    await Promise.all(this.entries.values().map(({ supervisor }) => supervisor.close()));
  }

  private createSupervisor(server: ServerDefinition, credential: Credential): Supervisor {
    const provider = this.providers.find((candidate) => candidate.supportsServer(server));
    if (!provider) throw new Error(`No upstream provider supports the server "${server.name}".`);
    return new Supervisor(provider, {
      server,
      log: this.log.child({ server: server.name }),
      resultBytes: this.settings.limits.resultBytes,
      logins: credential === 'shared-login' ? this.settings : undefined,
    });
  }
}
