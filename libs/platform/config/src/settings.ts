import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import {
  type ConfigContext,
  GroundworkError,
  HttpUrl,
  type Service,
  type ServiceConfig,
} from '@groundwork/contracts';
import { isWithin, resolvePath } from '@groundwork/files';
import envPaths from 'env-paths';
import * as z from 'zod';
import type { AccessRule } from './access-config';
import { type AuthSettings, resolveAuthSettings } from './auth-settings';
import { readConfigFile } from './config-file';
import { type ConfigFile, LogLevel } from './config-schema';
import type { ConfigScope } from './create-config-schema';
import { findProject } from './find-project';
import { type Environment, readVariable } from './read-variable';

export interface SettingFlags {
  readonly project?: string;
  readonly config?: string;
  readonly mcpConfig?: string;
}

export type { Environment };

/** The sections of config.yaml that are used unchanged, or with one key overridden by a variable. */
type Sections = Omit<ConfigFile, 'version' | 'natsUrl' | 'logLevel' | 'signIn'>;

export interface Settings extends Readonly<Sections>, ConfigScope {
  /** The state directory. It is created on the first write. */
  readonly home: string;
  readonly configFile: string;
  /** A real path. Unset when the working directory is `/` or the home directory, as it is under desktop clients. */
  readonly project: string | undefined;
  /** The project's path as given, when that path contains a symlink. */
  readonly projectLink?: string;
  readonly natsUrl: string | undefined;
  readonly logLevel: LogLevel | undefined;
  /** The bearer token for HTTP, from GROUNDWORK_TOKEN. */
  readonly token: string | undefined;
  /** Unset unless AUTH_MODE is set. */
  readonly signIn: AuthSettings | undefined;
  /** The file of upstream servers that the user named explicitly, which is therefore trusted. */
  readonly mcpConfig: string | undefined;
  /** Unset unless MCP_CONTEXT7_URL or MCP_CONTEXT7_API_KEY is set. */
  readonly context7: { readonly url: string; readonly apiKey: string | undefined } | undefined;
  /** The environment holds credentials: pass a process or a service only the variables that belong to it. */
  readonly variables: Environment;
}

/** The platform's settings, with the keys and resolved values of the service `Manifest`. */
export type ServiceSettings<Manifest extends Service> = ConfigValues<NonNullable<Manifest['config']>> &
  Settings;

type Values<Shape extends z.ZodRawShape> = { readonly [Key in keyof Shape]: z.output<Shape[Key]> };

type ConfigValues<Config> =
  Config extends ServiceConfig<infer Sections, infer Resolved, infer Limits, infer Access, infer Rule>
    ? Values<Sections> &
        Readonly<Resolved> & {
          readonly limits: Values<Limits>;
          readonly access: Values<Access> & { readonly rules: readonly (AccessRule & Values<Rule>)[] };
        }
    : never;

/** Loads the platform's settings and those of `manifests`, and rejects any other key. */
export function loadSettings(
  flags: SettingFlags = {},
  environment: Environment = process.env,
  cwd = process.cwd(),
  manifests: readonly Service[] = [],
): Promise<Settings> {
  return resolveSettings(flags, environment, cwd, { services: manifests });
}

/** Loads the settings of a service's own process, which knows only `manifest` and ignores other services' keys. */
export async function loadServiceSettings<Manifest extends Service>(
  manifest: Manifest,
  flags: SettingFlags = {},
  environment: Environment = process.env,
  cwd = process.cwd(),
): Promise<ServiceSettings<Manifest>> {
  const scope = { services: [manifest], isServiceProcess: true };
  return getServiceSettings(await resolveSettings(flags, environment, cwd, scope), manifest);
}

/** Narrows `settings` to the type of `manifest`. Throws if they were loaded without it. */
export function getServiceSettings<Manifest extends Service>(
  settings: Settings,
  manifest: Manifest,
): ServiceSettings<Manifest> {
  if (!settings.services.includes(manifest))
    throw new Error(`The settings were loaded without the manifest of ${manifest.name}.`);
  return settings as ServiceSettings<Manifest>;
}

/** A flag overrides the environment, which overrides config.yaml. */
async function resolveSettings(
  flags: SettingFlags,
  environment: Environment,
  cwd: string,
  scope: ConfigScope,
): Promise<Settings> {
  // Compose and Helm pass a setting that was left blank as an empty variable.
  const env: Environment = Object.fromEntries(
    Object.entries(environment).filter(([, value]) => value?.trim()),
  );
  const home = resolvePath(cwd, env.GROUNDWORK_HOME ?? envPaths('groundwork', { suffix: '' }).data);
  const namedConfig = flags.config ?? env.GROUNDWORK_CONFIG;
  const configFile =
    namedConfig === undefined ? path.join(home, 'config.yaml') : requireConfigFile(cwd, namedConfig);
  const { version, ...file } = await readConfigFile(configFile, scope);
  const serviceConfigs = scope.services.flatMap(({ config }) => config ?? []);
  const mcpConfig = flags.mcpConfig ?? env.GROUNDWORK_MCP_CONFIG;
  const namedProject = flags.project ?? env.GROUNDWORK_PROJECT;
  const projectRoots = serviceConfigs.flatMap((config) => config.listProjectRoots?.(file) ?? []);
  const project = findProject(cwd, namedProject, projectRoots);
  const projectLink = namedProject === undefined ? project : resolvePath(cwd, namedProject);
  const context: ConfigContext = {
    project,
    readVariable: (name, schema) => readVariable(name, env, schema),
    readPathList: (name) =>
      env[name]
        ?.split(path.delimiter)
        .filter(Boolean)
        .map((entry) => resolvePath(cwd, entry)),
    resolvePath,
    isWithin,
  };

  return {
    ...file,
    ...serviceConfigs.reduce<object>(
      (values, config) => ({ ...values, ...config.resolve?.(file, context) }),
      {},
    ),
    ...scope,
    home,
    configFile,
    project,
    ...(projectLink !== project && { projectLink }),
    natsUrl: env.NATS_URL ?? file.natsUrl,
    logLevel: readVariable('LOG_LEVEL', env, z.string().toLowerCase().pipe(LogLevel)) ?? file.logLevel,
    token: env.GROUNDWORK_TOKEN?.trim(),
    signIn: resolveAuthSettings(env, file.signIn),
    http: {
      ...file.http,
      publicUrl: readVariable('GROUNDWORK_PUBLIC_URL', env, HttpUrl) ?? file.http.publicUrl,
    },
    mcpConfig: mcpConfig === undefined ? undefined : resolvePath(cwd, mcpConfig),
    context7: readContext7Settings(env),
    variables: env,
  };
}

/** Resolves `projectLink` again, because git-sync points it at each new commit and removes the previous directory. */
export function getCurrentProject({ project, projectLink }: Settings): string | undefined {
  return projectLink !== undefined && existsSync(projectLink) ? realpathSync(projectLink) : project;
}

export function requireProject(settings: Settings): string {
  const project = getCurrentProject(settings);
  if (project !== undefined) return project;
  throw new GroundworkError({
    code: 'NOT_CONFIGURED',
    message: 'There is no project: the working directory is the root or the home directory.',
    suggestion: 'Name the repository with --project <folder>, or set GROUNDWORK_PROJECT.',
  });
}

function requireConfigFile(cwd: string, namedConfig: string): string {
  const file = resolvePath(cwd, namedConfig);
  if (existsSync(file)) return file;
  throw new GroundworkError({
    code: 'NOT_CONFIGURED',
    message: `The settings file ${file} does not exist.`,
    suggestion: 'Correct --config or GROUNDWORK_CONFIG, or create the file.',
  });
}

function readContext7Settings(env: Environment): Settings['context7'] {
  const apiKey = env.MCP_CONTEXT7_API_KEY?.trim();
  const url = readVariable('MCP_CONTEXT7_URL', env, HttpUrl) ?? (apiKey && 'https://mcp.context7.com/mcp');
  return url ? { url, apiKey } : undefined;
}
