export { Catalog, type ListName } from './catalog';
export type { CatalogRegistry } from './catalog-registry';
export { filterInstructions } from './filter-instructions';
export { prepareBackup } from './prepare-backup';
export { createToolListings } from './tool-listing';
