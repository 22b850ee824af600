export { CLI_REGISTRY } from './cli-registry';
export { loadCatalogRegistry } from './load-catalog-registry';
export { loadManifests } from './load-manifests';
export { SERVICES } from './services';
