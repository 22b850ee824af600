import type { Settings } from '@groundwork/config';
import type { Logger } from '@groundwork/telemetry';
import { type CatalogRegistry, loadServer } from './catalog-registry';

/** Runs the `prepareBackup` hook of each of `serviceNames` that has one, and returns their warnings. */
export async function prepareBackup(
  serviceNames: readonly string[],
  settings: Settings,
  log: Logger,
  registry: CatalogRegistry,
): Promise<string[]> {
  const warnings: string[] = [];
  for (const name of Object.keys(registry.services)) {
    if (!serviceNames.includes(name)) continue;
    const server = await loadServer(registry, name);
    warnings.push(...((await server.prepareBackup?.(settings, log)) ?? []));
  }
  return warnings;
}
