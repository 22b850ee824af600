import { existsSync } from 'node:fs';
import { readTextFile } from '@groundwork/files';
import type { ConfigFile } from './config-schema';
import { type ConfigScope, createConfigSchema } from './create-config-schema';

export async function readConfigFile(file: string, scope: ConfigScope): Promise<ConfigFile> {
  if (!existsSync(file)) return createConfigSchema(scope).parse({}, { jitless: true });
  // Most installations have no config file, and so need not load the YAML parser.
  const { parseConfig } = await import('./parse-config');
  return parseConfig(readTextFile(file), file, scope);
}
