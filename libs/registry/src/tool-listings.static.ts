// The build replaces this module with its values, so that `tools/list` converts no schema.
import { createToolListings } from '@groundwork/catalog';
import { loadManifests } from './load-manifests';

export const TOOL_LISTINGS = createToolListings(await loadManifests());
