import { isDeepStrictEqual } from 'node:util';
import type { Environment, Settings } from '@groundwork/config';
import type { HealthCheck } from '@groundwork/contracts';
import {
  type FoundServers,
  getEntryBlockReason,
  SELF_BLOCK_REASON,
  type ServerDefinition,
} from '@groundwork/upstreams/core';
import { defineServer } from './define-server';
import { getRawTransportConfig, isDisabled } from './entry';
import { toEntryCheck } from './entry-errors';
import { type ListedServer, listServers } from './listed-servers';
import { listSources } from './sources';
import { TrustStore } from './trust-store';

interface EntryResult {
  readonly server?: ServerDefinition;
  readonly problem?: HealthCheck;
  readonly envFile?: string;
}

/** Decides, for each listed entry, whether it is started or is a problem. */
export function findUsableServers(settings: Settings, environment: Environment): FoundServers {
  const { listed, problems: fileProblems } = listServers(settings);
  const trust = new TrustStore(settings);
  const servers = new Map<string, ServerDefinition>();
  const problems = new Map<string, HealthCheck>();
  const nameConflicts: HealthCheck[] = [];
  const files = new Set<string>();

  for (const listedServer of listed) {
    const { server, problem, envFile } = evaluateEntry(listedServer, settings, environment, trust);
    const first = servers.get(listedServer.name);
    if (envFile) files.add(envFile);
    if (problem && problems.get(listedServer.name)?.status !== 'failed')
      problems.set(listedServer.name, problem);
    if (server && !first) servers.set(listedServer.name, server);
    if (server && first && !isSameServer(first, server, settings))
      nameConflicts.push(createNameConflictCheck(listedServer));
  }
  return {
    servers: [...servers.values()],
    // Teams list one server for several clients. Once one of its entries works, errors in the others are not reported.
    problems: [
      ...fileProblems,
      ...[...problems.values()].filter(({ name }) => !servers.has(name)),
      ...nameConflicts,
    ],
    files: [...files],
    unreadable: fileProblems.some(
      ({ name: file, status }) => status === 'failed' && mayHaveStartedServers(file, settings, trust),
    ),
  };
}

/** Why an entry would not be started even if it were trusted and complete. */
export function getExclusionReason(listed: ListedServer): string | undefined {
  if (isDisabled(listed)) return `The server is turned off in ${listed.file}.`;
  // A client's entry for the gateway may be a URL or a wrapper, which only its name identifies.
  if (listed.checkout !== undefined && listed.name === 'groundwork') return SELF_BLOCK_REASON;
  const transportConfig = getRawTransportConfig(listed);
  return (
    transportConfig && getEntryBlockReason({ name: listed.name, transport: transportConfig, secrets: [] })
  );
}

export function isSameServer(a: ServerDefinition, b: ServerDefinition, { project }: Settings): boolean {
  const [first, second] = [a, b].map(({ transport: transportConfig, enabledTools, disabledTools }) => [
    transportConfig.type === 'stdio'
      ? { ...transportConfig, cwd: transportConfig.cwd ?? project }
      : transportConfig,
    enabledTools,
    disabledTools,
  ]);
  return isDeepStrictEqual(first, second);
}

function evaluateEntry(
  listed: ListedServer,
  settings: Settings,
  environment: Environment,
  trust: TrustStore,
): EntryResult {
  const { name, file, checkout } = listed;
  const reason = getExclusionReason(listed);
  if (reason) return { problem: { name, status: 'ok', detail: `Left out. ${reason}` } };
  try {
    if (checkout !== undefined && !trust.findRecord(listed)) {
      const untrustedCheck = createUntrustedCheck(
        name,
        `The server's entry in ${file} is not trusted yet`,
        checkout,
      );
      return { problem: validateUntrustedEntry(listed, settings, environment) ?? untrustedCheck };
    }
    const defined = defineServer(listed, settings, environment);
    const envFile = defined.envFile?.path;
    if (defined.startupError) return { envFile, problem: toEntryCheck(name, defined.startupError) };
    if (checkout === undefined || trust.isTrusted(defined)) return { envFile, server: defined.definition };
    const changed = `The server's entry in ${file}${envFile ? `, or ${envFile},` : ''} has changed since it was trusted`;
    return { envFile, problem: createUntrustedCheck(name, changed, checkout) };
  } catch (error) {
    return { problem: toEntryCheck(name, error) };
  }
}

/** Returns only a warning: no user has trusted this server yet, and its client may be able to start it. */
function validateUntrustedEntry(
  listed: ListedServer,
  settings: Settings,
  environment: Environment,
): HealthCheck | undefined {
  try {
    // Until a user has seen the entry, not even its env file is read.
    defineServer(listed, settings, environment, { readsEnvFile: false });
    return undefined;
  } catch (error) {
    return toEntryCheck(listed.name, error, 'warning');
  }
}

function createUntrustedCheck(name: string, reason: string, checkout: string): HealthCheck {
  return {
    name,
    status: 'warning',
    detail: `${reason}, so it is not started.`,
    suggestion: `To review it, a user runs "groundwork trust" on a terminal, in ${checkout}.`,
  };
}

function createNameConflictCheck({ name, file }: ListedServer): HealthCheck {
  return {
    name,
    status: 'warning',
    detail: `The server's entry from ${file} is left out, because an earlier one has the same name.`,
    suggestion: 'Rename or remove one of the two.',
  };
}

/** A file of the checkout in which nothing is trusted is no reason to keep a server running. */
function mayHaveStartedServers(file: string, settings: Settings, trust: TrustStore): boolean {
  if (!listSources(settings).some(({ path, checkout }) => path === file && checkout)) return true;
  try {
    return trust.all.some((record) => record.file === file);
  } catch {
    return false;
  }
}
