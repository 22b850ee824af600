import { homedir } from 'node:os';
import type { Environment, Settings } from '@groundwork/config';
import type { GroundworkError } from '@groundwork/contracts';
import { resolvePath } from '@groundwork/files';
import type { HttpTransportConfig, ServerDefinition, StdioTransportConfig } from '@groundwork/upstreams/core';
import { type Entry, parseEntry } from './entry';
import { createEntryError, formatEntryLocation } from './entry-errors';
import { type EnvFile, readEnvFile } from './env-file';
import type { ListedServer } from './listed-servers';
import { getLoginSettings } from './oauth-fields';
import { getToolFilter } from './restrictions';
import { collectSecrets } from './secrets';
import { VariableResolver } from './variables';

type StringRecord = Readonly<Record<string, string>>;

/** Timers overflow after 24 days. */
const MAX_TIMEOUT_SECONDS = 86_400;

export interface DefinedServer {
  readonly listed: ListedServer;
  /** The entry's fields, before variable expansion. */
  readonly rawEntry: Entry;
  readonly definition: ServerDefinition;
  /** The environment variables that it reads. */
  readonly referencedVariables: readonly {
    readonly name: string;
    readonly isSet: boolean;
    readonly input?: string;
  }[];
  /** The file's defaults for the inputs that it uses. */
  readonly defaults: StringRecord;
  readonly envFile?: EnvFile;
  /** Why it cannot start in this environment. The gateway's environment may differ, so it can still be trusted. */
  readonly startupError?: GroundworkError;
}

/** Validates an entry and expands its variables. Throws if the entry is invalid in every environment. */
export function defineServer(
  listed: ListedServer,
  settings: Settings,
  environment: Environment,
  { readsEnvFile = true } = {},
): DefinedServer {
  const rawEntry = parseEntry(listed);
  const variables = new VariableResolver(listed, settings.project, environment);
  const { command, url } = getTarget(rawEntry, listed);
  const envPath =
    command !== undefined &&
    rawEntry.envFile &&
    resolvePath(variables.baseDirectory, variables.expandVariables(rawEntry.envFile));
  const envFile = envPath && readsEnvFile ? readEnvFile(envPath, listed, settings) : undefined;
  const transportConfig =
    command === undefined
      ? createHttpConfig(url, rawEntry, variables)
      : createStdioConfig(command, rawEntry, variables, listed, envFile?.variables);

  const variableNames = [...variables.referencedNames];
  return {
    listed,
    rawEntry,
    definition: {
      name: listed.name,
      transport: transportConfig,
      secrets: collectSecrets(
        transportConfig,
        variableNames.map((name) => [name, variables.readOptional(name) ?? '']),
      ),
      ...getToolFilter(rawEntry),
      timeoutSeconds: getTimeoutSeconds(rawEntry),
    },
    referencedVariables: variableNames.map((name) => ({
      name,
      isSet: variables.readOptional(name) !== undefined,
      input: variables.inputs.get(name),
    })),
    defaults: Object.fromEntries(variables.defaults),
    envFile,
    startupError:
      checkMissingVariables(variables, listed) ??
      envFile?.error ??
      (transportConfig.type === 'stdio'
        ? checkNulCharacters(transportConfig, listed)
        : checkHttpConfig(transportConfig, listed)),
  };
}

function getTarget(
  { type, command, url }: Entry,
  listed: ListedServer,
): { command: string; url?: undefined } | { command?: undefined; url: string } {
  const isLocal = type === undefined ? url === undefined : type === 'stdio' || type === 'local';
  if (isLocal && command !== undefined && url === undefined) return { command };
  if (!isLocal && url !== undefined && command === undefined) return { url };
  throw createEntryError(
    `The server's entry in ${formatEntryLocation(listed)} needs either a "command" or a "url"${type ? `, to suit the type "${type}"` : ''}.`,
    'Correct the entry.',
  );
}

function createStdioConfig(
  command: string,
  entry: Entry,
  variables: VariableResolver,
  { client, folder: directory }: ListedServer,
  envFileVariables: StringRecord = {},
): StdioTransportConfig {
  // Cursor takes a whole command line in "command".
  const isCommandLine = client === 'cursor' && entry.args.length === 0 && /^[\w.-]+ [^"']+$/.test(command);
  const [executable = command, ...args] = [
    ...(isCommandLine ? command.split(/ +/) : [command]),
    ...entry.args,
  ]
    .map((word) => (client === 'vscode' || client === 'cursor' ? word.replace(/^~(?=$|\/)/, homedir) : word))
    .map((word) => variables.expandVariables(word));
  return {
    type: 'stdio',
    command: executable,
    args,
    env: mergeDefinedValues([
      ...Object.entries(envFileVariables),
      ...entry.env_vars.map((name) => [name, variables.readOptional(name)] as const),
      ...Object.entries(entry.env).map(
        ([name, value]) => [name, value && variables.expandVariables(value)] as const,
      ),
    ]),
    cwd: entry.cwd ? resolvePath(variables.baseDirectory, variables.expandVariables(entry.cwd)) : directory,
  };
}

function createHttpConfig(url: string, entry: Entry, variables: VariableResolver): HttpTransportConfig {
  const { type, headers, http_headers, env_http_headers, bearer_token_env_var: tokenVariable } = entry;
  const token = tokenVariable && variables.readRequired(tokenVariable)?.trim();
  return {
    type: type === 'sse' ? 'sse' : 'http',
    url: variables.expandVariables(url),
    ...getLoginSettings(entry, variables),
    headers: mergeDefinedValues([
      ...Object.entries({ ...headers, ...http_headers }).map(
        ([name, value]) => [name, variables.expandVariables(value).trim()] as const,
      ),
      ...Object.entries(env_http_headers).map(
        ([name, variable]) => [name, variables.readOptional(variable)?.trim()] as const,
      ),
      ...(token ? [['Authorization', `Bearer ${token}`] as const] : []),
    ]),
  };
}

/** The last value of each name wins, and `null` removes the name. */
function mergeDefinedValues(pairs: readonly (readonly [string, string | null | undefined])[]): StringRecord {
  const latest = new Map(pairs.filter(([, value]) => value !== undefined));
  return Object.fromEntries(
    [...latest].flatMap(([name, value]) => (typeof value === 'string' ? [[name, value]] : [])),
  );
}

/** Claude Code's `timeout` is in milliseconds, and it ignores one of under a second. */
function getTimeoutSeconds({ tool_timeout_sec, timeout = 0 }: Entry): number | undefined {
  const seconds = tool_timeout_sec ?? (timeout >= 1000 ? timeout / 1000 : undefined);
  return seconds && Math.min(seconds, MAX_TIMEOUT_SECONDS);
}

function checkMissingVariables(
  { missing, inputs }: VariableResolver,
  listed: ListedServer,
): GroundworkError | undefined {
  if (missing.size === 0) return undefined;
  const descriptions = [...missing].map((name) =>
    inputs.has(name) ? `${name} (for the input "${inputs.get(name) ?? ''}")` : name,
  );
  return createEntryError(
    `The server's entry in ${formatEntryLocation(listed)} needs ${descriptions.join(', ')}, which ${missing.size === 1 ? 'is' : 'are'} not set.`,
    `Set ${[...missing].join(', ')} in the environment that Groundwork starts in.`,
  );
}

/** Node's error message would quote the value, which may be a credential. */
function checkNulCharacters(
  { command, args, env }: StdioTransportConfig,
  listed: ListedServer,
): GroundworkError | undefined {
  const fields = [['command', command], ['args', args.join()], ...Object.entries(env)];
  const [invalidField] = fields.find(([, value]) => value?.includes('\0')) ?? [];
  return invalidField === undefined
    ? undefined
    : createEntryError(
        `The server's entry in ${formatEntryLocation(listed)} has a NUL character in "${invalidField}".`,
        'Correct the entry, or its env file.',
      );
}

/** The values are left out of the messages, since they may hold a credential. */
function checkHttpConfig(
  { url, headers }: HttpTransportConfig,
  listed: ListedServer,
): GroundworkError | undefined {
  const parsed = URL.parse(url);
  if (!parsed || !/^https?:$/.test(parsed.protocol))
    return createEntryError(
      `The server's "url" in ${formatEntryLocation(listed, 'url')} is not an http or https URL.`,
      'Correct the entry.',
    );
  if (parsed.username || parsed.password)
    return createEntryError(
      `The server's "url" in ${formatEntryLocation(listed, 'url')} holds a user name or password.`,
      'Send them in an Authorization header.',
    );
  const [invalidField] =
    Object.entries(headers).find(
      ([name, value]) => !/^[\w!#$%&'*+.^`|~-]+$/.test(name) || /[^\t -~\xa0-\xff]/.test(value),
    ) ?? [];
  return invalidField === undefined
    ? undefined
    : createEntryError(
        `The server's header "${invalidField}" in ${formatEntryLocation(listed, 'headers', invalidField)} holds a character that HTTP does not allow.`,
        'Correct the entry, or its variable.',
      );
}
