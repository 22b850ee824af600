import type { Settings } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import type { Logger } from '@groundwork/telemetry';
import type { Type } from '@nestjs/common';
import type { ToolListings } from './tool-listing';

/** The exports of a service's server library. */
export interface ServerLibrary {
  /** The Nest module. */
  readonly default: Type;
  /** Writes state that is kept elsewhere on this machine to the store. Returns a warning for each omitted item. */
  prepareBackup?(settings: Settings, log: Logger): Promise<string[]>;
}

/** What the catalog needs from the app, in addition to the manifests in `settings.services`. */
export interface CatalogRegistry {
  /** A server is loaded on its first call, so that `--help` and `tools/list` never wait for Nest. */
  readonly services: Readonly<Record<string, { server(): Promise<ServerLibrary> }>>;
  readonly toolListings: ToolListings;
}

export async function loadServer({ services }: CatalogRegistry, name: string): Promise<ServerLibrary> {
  const entry = Object.hasOwn(services, name) ? services[name] : undefined;
  if (!entry) throw createUnknownServiceError(name, Object.keys(services));
  return entry.server();
}

function createUnknownServiceError(name: string, serviceNames: readonly string[]): GroundworkError {
  return new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: `There is no service "${name}".`,
    suggestion: `Use one of ${serviceNames.join(', ')}.`,
  });
}
