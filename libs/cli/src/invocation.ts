import type { Catalog } from '@groundwork/catalog';
import { type GlobalFlags, Terminal } from '@groundwork/commands';
import { loadSettings, type Settings } from '@groundwork/config';
import { createLogger, type Logger } from '@groundwork/telemetry';
import type { CliRegistry } from './cli-registry';
import { createTerminalLogDestination } from './terminal-log';

/** The state that every command receives. */
export interface Invocation {
  readonly registry: CliRegistry;
  readonly flags: GlobalFlags;
  readonly settings: Settings;
  readonly log: Logger;
  readonly terminal: Terminal;
}

export async function createInvocation(
  registry: CliRegistry,
  flags: GlobalFlags,
  defaultLevel: 'info' | 'warn' = 'warn',
): Promise<Invocation> {
  const settings = await loadSettings(flags, process.env, process.cwd(), await registry.loadManifests());
  const terminal = new Terminal();
  const usesTerminalLog = defaultLevel === 'warn' && settings.logLevel === undefined && !flags.json;
  const log = createLogger(
    settings.logLevel ?? defaultLevel,
    usesTerminalLog ? createTerminalLogDestination(terminal) : undefined,
  );
  return { registry, flags, settings, log, terminal };
}

export async function openCatalog({ registry, settings, log }: Invocation): Promise<Catalog> {
  const { Catalog } = await import('@groundwork/catalog');
  return new Catalog(settings, log, await registry.loadCatalogRegistry());
}
