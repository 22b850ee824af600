import type { CliRegistry } from '@groundwork/cli';
import { CLI_USAGE } from './cli-usage.static';
import { loadCatalogRegistry } from './load-catalog-registry';
import { loadManifests } from './load-manifests';
import { SERVICES } from './services';

export const CLI_REGISTRY: CliRegistry = {
  usage: CLI_USAGE,
  services: SERVICES,
  loadManifests,
  loadCatalogRegistry,
};
