import type { Service, ServiceConfig } from '@groundwork/contracts';
import * as z from 'zod';
import { AccessConfig, AccessRule } from './access-config';
import { ConfigFile, Limits } from './config-schema';

/** Determines which keys config.yaml may have in this process. */
export interface ConfigScope {
  /** The manifests that this process has loaded. They hold functions, so they cannot be sent to a worker thread. */
  readonly services: readonly Service[];
  /** Set when `services` holds only the process's own manifest. Unknown keys may be another service's, so they are ignored. */
  readonly isServiceProcess?: boolean;
}

/** Returns the schema of config.yaml: the platform's keys, and those of `services`. */
export function createConfigSchema({ services, isServiceProcess }: ConfigScope): z.ZodType<ConfigFile> {
  const addServiceKeys = (base: z.ZodObject, group: KeyGroup, overrides: z.ZodRawShape = {}): z.ZodObject => {
    const schema = base.safeExtend({ ...mergeServiceKeys(base, group, services), ...overrides });
    return isServiceProcess ? schema.strip() : schema;
  };
  const rules = z
    .array(addServiceKeys(AccessRule, 'accessRule'))
    .default([])
    .meta(AccessConfig.shape.rules.meta() ?? {});
  const limits = addServiceKeys(Limits, 'limits');
  const schema: z.ZodType = addServiceKeys(ConfigFile, 'sections', {
    access: addServiceKeys(AccessConfig, 'access', { rules }).prefault({}),
    // A call to another service is bounded by that service's timeout, so its key is kept.
    limits: (isServiceProcess ? limits.catchall(z.number().positive().optional()) : limits).prefault({}),
  });
  return schema as z.ZodType<ConfigFile>;
}

type KeyGroup = keyof Pick<ServiceConfig, 'sections' | 'limits' | 'access' | 'accessRule'>;

function mergeServiceKeys(base: z.ZodObject, group: KeyGroup, services: readonly Service[]): z.ZodRawShape {
  const shape: Record<string, z.core.$ZodType> = {};
  for (const { name, config } of services) {
    for (const [key, schema] of Object.entries(config?.[group] ?? {})) {
      if (key in shape || key in base.shape)
        throw new Error(
          `The manifest of ${name} declares config.${group}.${key}, which is already declared.`,
        );
      shape[key] = schema;
    }
  }
  return shape;
}
