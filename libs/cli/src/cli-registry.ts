import type { CatalogRegistry } from '@groundwork/catalog';
import type { CliUsage, ServiceCli } from '@groundwork/commands';
import type { Service } from '@groundwork/contracts';

/** The services, as the app provides them. Only `usage` is loaded at start-up. */
export interface CliRegistry {
  readonly usage: CliUsage;
  readonly services: Readonly<Record<string, { cli(): Promise<{ readonly default: ServiceCli }> }>> &
    CatalogRegistry['services'];
  loadManifests(): Promise<readonly Service[]>;
  loadCatalogRegistry(): Promise<CatalogRegistry>;
}
