import type { Settings } from '@groundwork/config';
import type { HealthCheck } from '@groundwork/contracts';
import type { ServerDefinition } from './server-definition';

export interface FoundServers {
  /** In file order, with distinct names. */
  readonly servers: readonly ServerDefinition[];
  /** One check for each unusable entry or file, named after it, with the cause and the next step. */
  readonly problems: readonly HealthCheck[];
  /** The files, existing or not, that the result depends on. */
  readonly files: readonly string[];
  /** Whether a file exists but cannot be parsed, as in the middle of an edit. */
  readonly unreadable: boolean;
}

/** The purposes for which a service can request a server without knowing its configured name. */
export const SERVER_ROLES = ['context7', 'azure-guidance'] as const;
export type ServerRole = (typeof SERVER_ROLES)[number];

/** Supplies the definitions of the shared upstream servers. */
export interface ServerSource {
  /** Reports errors in `problems`, and never throws. */
  findServers(settings: Settings): Promise<FoundServers>;
  /** Returns an element of `servers`, or a definition that is started only for `role`. */
  resolveRole(
    role: ServerRole,
    servers: readonly ServerDefinition[],
    settings: Settings,
  ): ServerDefinition | undefined;
}
