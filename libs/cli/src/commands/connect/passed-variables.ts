import type { Settings } from '@groundwork/config';
import {
  type ClientName,
  type DefinedServer,
  defineServer,
  type ListedServer,
  listServers,
  readServers,
  saveServer,
  type ServerFile,
  type Table,
} from '@groundwork/upstreams/config';
import * as z from 'zod';
import { listServersMovedFromFile } from './move-back';
import type { EntryLocation } from './move-types';

const GroundworkEntry = z.looseObject({
  env: z.record(z.string(), z.unknown()).optional(),
  env_vars: z.array(z.unknown()).optional(),
});

/** Updates Groundwork's entry so that the client passes it the variables and inputs that the moved server reads. */
export function passVariables(
  { client, file, name }: EntryLocation,
  { referencedVariables }: DefinedServer,
): void {
  const entry = GroundworkEntry.parse(readServers(file).get(name));
  const saveFields = (fields: Table): boolean => saveServer(file, name, { ...entry, ...fields });
  if (client === 'codex' && referencedVariables.length > 0)
    saveFields({
      env_vars: [
        ...new Set([...(entry.env_vars ?? []), ...referencedVariables.map((variable) => variable.name)]),
      ],
    });

  const references = referencedVariables.flatMap(({ name: variable, input }): [string, string][] => {
    if (client === 'vscode' && input !== undefined) return [[variable, `\${input:${input}}`]];
    return client === 'cursor' ? [[variable, `\${env:${variable}}`]] : [];
  });
  if (references.length > 0) saveFields({ env: { ...Object.fromEntries(references), ...entry.env } });
}

/** Returns the environment variables that the upstreams read and that `client` will pass to Groundwork. */
export function getClientEnv(
  client: ClientName,
  file: ServerFile,
  settings: Settings,
): Record<string, string> {
  const passesAll = client === 'claude-code' || client === 'vscode';
  const names = (passesAll ? listServers(settings).listed : listServersMovedFromFile(settings, file)).flatMap(
    (listed) => listServerVariables(listed, settings),
  );
  return Object.fromEntries(
    names.flatMap((name) => (process.env[name] === undefined ? [] : [[name, process.env[name]]])),
  );
}

function listServerVariables(listed: ListedServer, settings: Settings): string[] {
  try {
    return defineServer(listed, settings, process.env).referencedVariables.map(({ name }) => name);
  } catch {
    // The health check in `verifyEntry` reports an invalid entry.
    return [];
  }
}
