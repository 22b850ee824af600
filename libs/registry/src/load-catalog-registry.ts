import type { CatalogRegistry } from '@groundwork/catalog';
import { SERVICES } from './services';

/** Asynchronous, so that `--help` does not load the tools' schemas. */
export async function loadCatalogRegistry(): Promise<CatalogRegistry> {
  return { services: SERVICES, toolListings: (await import('./tool-listings.static')).TOOL_LISTINGS };
}
