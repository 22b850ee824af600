import {
  addGatewayOptions,
  createRootCommand,
  type GlobalFlags,
  runRootCommand,
  type ServerFlags,
} from '@groundwork/commands';
import { loadSettings } from '@groundwork/config';
import { VERSION } from '@groundwork/contracts';
import { loadCatalogRegistry, loadManifests } from '@groundwork/registry';
import { createLogger } from '@groundwork/telemetry';

const command = addGatewayOptions(createRootCommand('gateway', VERSION)).action(
  async (flags: GlobalFlags & ServerFlags) => {
    const settings = await loadSettings(flags, process.env, process.cwd(), await loadManifests());
    const log = createLogger(settings.logLevel ?? 'info');
    const { Catalog } = await import('@groundwork/catalog');
    const { runGateway } = await import('@groundwork/gateway');
    await using catalog = new Catalog(settings, log, await loadCatalogRegistry());
    await runGateway(catalog, settings, log, flags);
  },
);

void runRootCommand(command, process.argv.slice(2));
