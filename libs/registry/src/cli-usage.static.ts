// The build replaces this module with its values, so that `--help` loads no schema and no renderer.
import { createCliUsage } from '@groundwork/commands';
import { listBuiltInTools } from '@groundwork/contracts';
import { loadManifests } from './load-manifests';
import { SERVICES } from './services';

const clis = await Promise.all(
  Object.entries(SERVICES).map(async ([name, { cli }]) => [name, (await cli()).default] as const),
);

export const CLI_USAGE = createCliUsage(listBuiltInTools(await loadManifests()), Object.fromEntries(clis));
